//! What the kernels refuse.

/// An input that a kernel cannot work on.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// An array whose shape does not fit the call or the other arrays.
    #[error("{0} has the wrong shape")]
    Shape(&'static str),
    /// A number that is not finite, or outside what the kernel takes.
    #[error("{0} is out of range")]
    Range(&'static str),
}

/// The result of a kernel that checks its input.
pub type Result<T> = std::result::Result<T, Error>;
