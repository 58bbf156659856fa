//! The secret that opens the admin port.

use std::fs;
use std::io::{ErrorKind, Write};

use crate::content::files::{decode_text, read_file};
use crate::content::settings::{Admin, is_token};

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

/// Makes a secret of 128 random bits.
pub(crate) fn random() -> String {
    format!("{:032x}", rand::random::<u128>())
}
