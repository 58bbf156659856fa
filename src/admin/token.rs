//! The secret that opens the admin port.

use std::fs;
use std::io::{ErrorKind, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use subtle::ConstantTimeEq;

use crate::content::files::{decode_text, read_file};
use crate::content::settings::{Admin, is_token};
use crate::lock::lock;

const CODE_LIFE: Duration = Duration::from_secs(600);

/// Returns `admin.token`, or else the token in the world's token file.
pub(crate) fn find(admin: &Admin) -> Result<String, String> {
    if let Some(token) = &admin.token {
        return Ok(token.clone());
    }
    let path = admin.token_file.as_ref().ok_or("admin.port needs an admin.token")?;
    let shown = path.display();
    let bytes =
        read_file(path).map_err(|cause| format!("admin.token is not set, and {shown} {cause}"))?;
    Some(decode_text(&bytes).trim().to_owned())
        .filter(|token| is_token(token))
        .ok_or_else(|| format!("{shown} holds no token; delete it, and the server makes a new one"))
}

/// Returns the token as `find` does. A first start writes the token file, which only its owner can
/// read.
pub(crate) fn find_or_make(admin: &Admin) -> Result<String, String> {
    if let Some(path) = admin.token_file.as_ref().filter(|_| admin.token.is_none()) {
        let mut options = fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let made = options.write(true).create_new(true).open(path);
        match made.and_then(|mut file| writeln!(file, "{}", random())) {
            Ok(()) => tracing::info!("made a token for the admin port, in {}", path.display()),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => {
                return Err(format!("cannot write {}: {error}; set admin.token", path.display()));
            }
        }
    }
    find(admin)
}

/// Returns the token as `find_or_make` does, or else one that lasts for this run.
pub(crate) fn find_or_make_up(admin: &Admin) -> String {
    find_or_make(admin).unwrap_or_else(|cause| {
        tracing::warn!("the admin page has a token for this run only: {cause}");
        random()
    })
}

/// Makes a secret of 128 random bits.
pub(crate) fn random() -> String {
    format!("{:032x}", rand::random::<u128>())
}

/// Compares secrets in a time that does not depend on where they differ.
pub(super) fn is_equal(a: &str, b: &str) -> bool {
    a.as_bytes().ct_eq(b.as_bytes()).into()
}

pub(super) struct Secrets {
    token: String,
    /// The code of the last sign-in link, and when it was made.
    code: Mutex<Option<(String, Instant)>>,
}

impl Secrets {
    pub fn new(token: String) -> Self {
        Self { token, code: Mutex::new(None) }
    }

    pub fn is_token(&self, shown: &str) -> bool {
        is_equal(shown, &self.token)
    }

    pub fn fragment(&self, shows_token: bool) -> String {
        if shows_token {
            let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"-_".contains(&byte) {
                true => char::from(byte).to_string(),
                false => format!("%{byte:02X}"),
            };
            return format!("token={}", String::from_iter(self.token.bytes().map(escape)));
        }
        let code = random();
        *lock(&self.code) = Some((code.clone(), Instant::now()));
        format!("code={code}")
    }

    /// Returns the token for the code of a link, once.
    pub fn trade(&self, shown: &str) -> Option<String> {
        let is_good = |(code, made): &mut (String, Instant)| {
            is_equal(code, shown) && made.elapsed() < CODE_LIFE
        };
        lock(&self.code).take_if(is_good).map(|_| self.token.clone())
    }
}
