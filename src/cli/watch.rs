//! `watch`: follows a live map in lockstep, and draws it.

use std::cell::Cell;
use std::collections::VecDeque;
use std::io::{self, IsTerminal, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream, ToSocketAddrs};
use std::rc::Rc;
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes};
use clap::Args;
use terminal_size::terminal_size;
use tokio_tungstenite::tungstenite::handshake::HandshakeError;
use tokio_tungstenite::tungstenite::http::StatusCode;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::{self, ClientRequestBuilder, Message, WebSocket};

use super::{Outcome, WorldChoice, output};
use crate::World;
use crate::admin::{token, viewers};
use crate::recording::{BUILD, Event, Playback, Reader};
use crate::sim::replay::{Frame, printable};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const REDRAW_EVERY: Duration = Duration::from_millis(100);

/// A terminal keeps this many lines of the story in view.
const STORY_LINES: usize = 6;

const ENDED: &str =
    "the connection ended: the server has stopped, or has dropped this viewer as too slow";

#[derive(Args)]
pub(super) struct Watch {
    /// A map's id
    #[arg(value_parser = clap::value_parser!(i32).range(0..))]
    map: i32,
    /// Keep this character in the middle of a map that is larger than the terminal
    #[arg(long, value_name = "NAME")]
    follow: Option<String>,
    #[command(flatten)]
    world: WorldChoice,
}

/// A server's messages as one stream of bytes. Unless a reload ends the stream, its end is an error
/// that gives the cause.
struct Stream {
    was_reloaded: Rc<Cell<bool>>,
    socket: WebSocket<TcpStream>,
    unread: Bytes,
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() && !self.was_reloaded.get() {
            let cause = match self.socket.read() {
                Ok(Message::Binary(bytes)) => {
                    self.unread = bytes;
                    continue;
                }
                Ok(Message::Close(Some(goodbye))) if goodbye.code == CloseCode::Restart => {
                    self.was_reloaded.set(true);
                    return Ok(0);
                }
                Ok(Message::Close(Some(goodbye))) => {
                    format!("the server hung up: {}", printable(&goodbye.reason))
                }
                Ok(_) => continue,
                Err(tungstenite::Error::Io(error))
                    if error.kind() == io::ErrorKind::Interrupted =>
                {
                    continue;
                }
                Err(_) => ENDED.into(),
            };
            return Err(io::Error::other(cause));
        }
        (&mut self.unread).reader().read(buffer)
    }
}

fn connect(arguments: &Watch) -> Result<Stream, String> {
    let admin = arguments.world.settings()?.admin;
    let port = admin.port.filter(|port| *port != 0).ok_or(
        "there is no admin port to connect to; set admin.port for the server, and give the same here",
    )?;
    let (token, host, map) = (token::find(&admin)?, &admin.host, arguments.map);
    let open = || {
        let addresses = (host.as_str(), port).to_socket_addrs()?;
        let mut address =
            addresses.min_by_key(SocketAddr::is_ipv6).ok_or(io::ErrorKind::AddrNotAvailable)?;
        // If the server listens on every address, connect over loopback.
        if address.ip().is_unspecified() {
            let (v4, v6) = (Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into());
            address.set_ip(if address.is_ipv4() { v4 } else { v6 });
        }
        let socket = TcpStream::connect_timeout(&address, CONNECT_TIMEOUT)?;
        socket.set_read_timeout(Some(3 * viewers::PING_EVERY))?;
        Ok((socket, address))
    };
    let (socket, address) = open().map_err(|error: io::Error| {
        format!("cannot connect to port {port} on {host}: {error}; is the server running with that admin.port?")
    })?;
    let url = format!("ws://{address}{}", viewers::route(map))
        .parse()
        .map_err(|_| format!("{address} makes no URL"))?;
    let request =
        ClientRequestBuilder::new(url).with_header("Authorization", format!("Bearer {token}"));
    match tungstenite::client(request, socket) {
        Ok((socket, _)) => Ok(Stream { was_reloaded: Rc::default(), socket, unread: Bytes::new() }),
        Err(HandshakeError::Failure(tungstenite::Error::Http(refusal))) => {
            Err(match refusal.status() {
                StatusCode::UNAUTHORIZED => {
                    format!("{address} refused the token; check admin.token")
                }
                StatusCode::NOT_FOUND => format!("{address} has no map {map}"),
                status => format!("{address} answered {status}; is that a tilekeep admin port?"),
            })
        }
        Err(_) => Err(format!(
            "{address} did not open a WebSocket; it is full, or is not a tilekeep admin port"
        )),
    }
}

pub(super) fn watch(arguments: &Watch) -> Outcome {
    loop {
        let stream = connect(arguments)?;
        let was_reloaded = stream.was_reloaded.clone();
        let outcome = follow(stream, arguments);
        if !was_reloaded.get() {
            return outcome;
        }
        output::note("the world was reloaded, so this starts again");
    }
}

fn follow(stream: Stream, arguments: &Watch) -> Outcome {
    let reader = Reader::open(stream)?;
    if reader.header.build != BUILD {
        output::note(&format!("the server is build {}, and this is {BUILD}", reader.header.build));
    }
    // The override keeps a server from naming a folder on this machine.
    let world = World::from_memory(&reader.files, &["world.data=data"]).map_err(|refusal| {
        output::refusal(&refusal.0, "this build cannot load the server's world")
    })?;
    if world.content_hash() != reader.header.content {
        return Err(format!(
            "the server runs content {:016x}, but sent {:016x}",
            reader.header.content,
            world.content_hash()
        ));
    }
    let mut playback = Playback::start(reader, &world)?;
    let mut screen =
        Screen { follow: arguments.follow.as_deref(), story: VecDeque::new(), drawn_at: None };
    while let Some(event) = playback.advance()? {
        let is_due = match event {
            Event::Mismatch(cause) => return Err(format!("OUT OF STEP: {cause}")),
            Event::Step { is_tick, story } => {
                screen.story.extend(story);
                is_tick && screen.drawn_at.is_none_or(|then| then.elapsed() >= REDRAW_EVERY)
            }
            Event::Match => screen.drawn_at.is_none(),
            Event::Pause => true,
        };
        match is_due.then(|| screen.draw(&playback)) {
            Some(Err(error)) if error.kind() == io::ErrorKind::BrokenPipe => break,
            Some(Err(error)) => return Err(format!("cannot write to standard output: {error}")),
            _ => {}
        }
    }
    Ok(())
}

struct Screen<'a> {
    follow: Option<&'a str>,
    story: VecDeque<String>,
    drawn_at: Option<Instant>,
}

impl Screen<'_> {
    /// Redraws the screen on a terminal. Any other output gets the map once, and then the story.
    fn draw(&mut self, playback: &Playback<Stream>) -> io::Result<()> {
        let (is_first, mut out) = (self.drawn_at.replace(Instant::now()).is_none(), io::stdout());
        let picture = |width, rows, list_lines| {
            playback.rerun.picture(&Frame { width, rows, list_lines, follow: self.follow })
        };
        if !out.is_terminal() || !output::turn_on_escapes() {
            let map =
                if is_first { picture(usize::MAX, usize::MAX, usize::MAX) } else { Vec::new() };
            return map
                .into_iter()
                .chain(self.story.drain(..))
                .try_for_each(|line| writeln!(out, "{line}"));
        }
        let (width, height) = terminal_size()
            .map_or((80, 24), |(width, height)| (width.0.into(), usize::from(height.0)));
        // Four lines go to the title, the ruler, the status and the cursor.
        let room = height.saturating_sub(4);
        let story_lines = STORY_LINES.min(room / 5);
        let rows = (room - story_lines) * 3 / 4;
        let map_lines = picture(width, rows, 0).len().saturating_sub(3);
        let mut lines = picture(width, rows, (room - story_lines).saturating_sub(map_lines));
        self.story.drain(..self.story.len().saturating_sub(story_lines));
        lines.extend(self.story.iter().cloned());
        let state = if playback.rerun.is_asleep() {
            "Asleep until a player comes"
        } else {
            "In step with the server"
        };
        lines.push(format!("{state}. Hashes matched: {}. Ctrl-C stops.", playback.hashes));

        let mut text = String::from(if is_first { "\x1b[2J\x1b[H" } else { "\x1b[H" });
        for line in lines {
            text.extend(line.chars().take(width.saturating_sub(1)).chain("\x1b[K\n".chars()));
        }
        out.write_all((text + "\x1b[J").as_bytes()).and_then(|()| out.flush())
    }
}
