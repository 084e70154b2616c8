//! tmp
/// tmp
pub static GENERATION: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(1);
/// tmp
#[macro_export]
macro_rules! t {
    ($name:literal, $default:expr) => {{
        use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
        static G: AtomicU32 = AtomicU32::new(0);
        static V: AtomicU32 = AtomicU32::new(0);
        let g = $crate::tune::GENERATION.load(Relaxed);
        if G.load(Relaxed) != g {
            V.store($crate::tune::look($name, $default).to_bits(), Relaxed);
            G.store(g, Relaxed);
        }
        f32::from_bits(V.load(Relaxed))
    }};
}
/// tmp
#[cold]
#[inline(never)]
pub fn look(name: &str, default: f32) -> f32 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}
