//! Makes files and folders that only their owner can read, since they hold players' data.
//!
//! Only Unix has modes. On other systems a file has the rights of its folder.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::Path;

/// Returns options for writing, with which a new file has mode 0600 before its first byte.
pub(crate) fn options() -> OpenOptions {
    let mut options = File::options();
    options.write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Creates a file that must not exist yet.
pub(crate) fn create_new(path: &Path) -> io::Result<File> {
    options().create_new(true).open(path)
}

/// Creates a folder and its missing parents with mode 0700. Existing folders keep their modes.
pub(crate) fn create_folders(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Makes a file, or a folder and its contents, private to its owner if every user has rights to it.
/// Rights that only the group has are the host's choice, and are kept. Links are not followed.
#[cfg(unix)]
pub(crate) fn restrict(path: &Path) {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    let Ok(facts) = path.symlink_metadata() else { return };
    let mode = facts.permissions().mode();
    if mode & 0o007 == 0 || facts.is_symlink() {
        return;
    }
    if facts.is_dir() {
        fs::read_dir(path).into_iter().flatten().flatten().for_each(|it| restrict(&it.path()));
    }
    if let Err(error) = fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o700)) {
        tracing::warn!("{} is open to every user, and cannot be closed: {error}", path.display());
    }
}

#[cfg(not(unix))]
pub(crate) fn restrict(_: &Path) {}
