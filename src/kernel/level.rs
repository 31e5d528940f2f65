//! Choosing the instruction set at run time.

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use fearless_simd::Level;

use crate::error::{Error, Result};

/// An instruction set that the kernels are built for. All give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SimdLevel {
    /// What every processor of the target has: SSE2 on x86-64, plain arithmetic where nothing better is known.
    Portable,
    /// 64-bit ARM's vectors.
    Neon,
    /// x86-64-v3.
    Avx2,
    /// AVX-512 as in Ice Lake, Zen 4 and later.
    Avx512,
}

impl SimdLevel {
    /// The levels that this processor has, slowest first.
    pub fn available() -> impl Iterator<Item = SimdLevel> {
        [Self::Portable, Self::Neon, Self::Avx2, Self::Avx512]
            .into_iter()
            .filter(|&level| Processor::at(level).is_ok())
    }
}

/// Proof that the processor has an instruction set.
#[derive(Clone, Copy)]
pub(crate) enum Processor {
    Portable,
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
}

impl Processor {
    pub fn best() -> Processor {
        let levels = [SimdLevel::Avx512, SimdLevel::Avx2, SimdLevel::Neon];
        levels.into_iter().find_map(|level| Processor::at(level).ok()).unwrap_or(Processor::Portable)
    }

    pub fn at(level: SimdLevel) -> Result<Processor> {
        let found = match level {
            SimdLevel::Portable => Some(Processor::Portable),
            #[cfg(target_arch = "aarch64")]
            SimdLevel::Neon => Level::new().as_neon().map(Processor::Neon),
            #[cfg(target_arch = "x86_64")]
            SimdLevel::Avx2 => Level::new().as_avx2().map(Processor::Avx2),
            #[cfg(target_arch = "x86_64")]
            SimdLevel::Avx512 => Level::new().as_avx512().map(Processor::Avx512),
            _ => None,
        };
        found.ok_or(Error::InvalidArgument("this processor lacks that SIMD level"))
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub fn portable() -> fearless_simd::Sse2 {
        Level::baseline().as_sse2().expect("x86-64 includes SSE2")
    }

    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    pub fn portable() -> fearless_simd::Neon {
        Level::baseline().as_neon().expect("64-bit ARM includes Neon")
    }

    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    #[inline(always)]
    pub fn portable() -> fearless_simd::Fallback {
        fearless_simd::Fallback::new()
    }
}

/// Compiles `$body` once per instruction set and runs the one for `$processor`.
///
/// What the body calls must be `#[inline(always)]` to share its instructions.
macro_rules! vectorised {
    ($processor:expr, $simd:ident => $body:expr) => {{
        use $crate::kernel::Processor;
        match $processor {
            Processor::Portable => $crate::kernel::vectorised!(@with Processor::portable(), $simd => $body),
            #[cfg(target_arch = "aarch64")]
            Processor::Neon(token) => $crate::kernel::vectorised!(@with token, $simd => $body),
            #[cfg(target_arch = "x86_64")]
            Processor::Avx2(token) => $crate::kernel::vectorised!(@with token, $simd => $body),
            #[cfg(target_arch = "x86_64")]
            Processor::Avx512(token) => $crate::kernel::vectorised!(@with token, $simd => $body),
        }
    }};
    (@with $token:expr, $simd:ident => $body:expr) => {{
        let $simd = $token;
        $crate::kernel::apart($simd, #[inline(always)] || $body)
    }};
}
pub(crate) use vectorised;

/// Runs `body` with `simd`'s instructions, as a function of its own that all callers share.
#[inline(never)]
pub(crate) fn apart<S: fearless_simd::Simd, R>(simd: S, body: impl FnOnce() -> R) -> R {
    simd.vectorize(body)
}
