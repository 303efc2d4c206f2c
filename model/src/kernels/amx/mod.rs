//! Intel's matrix unit, AMX, which holds 32 × 32 sums and adds a block of products to them at once.
//!
//! Rust has no stable intrinsics for it. The compiler never uses its registers, so they keep their
//! values from one piece of assembly to the next.

mod pairs;

use std::arch::asm;
use std::arch::x86_64::__cpuid_count;
use std::marker::PhantomData;
use std::sync::OnceLock;

use super::avx512::Avx512Bf16;

/// The rows and columns of the sums.
pub(crate) const SIDE: usize = 32;
/// The 32-bit words of each row that one block multiplies.
pub(super) const DEPTH: usize = 16;

/// Proof that this CPU has AMX for bf16 and bytes, and AVX-512, and that this process may use them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Amx(());

impl Amx {
    pub fn detect() -> Option<Self> {
        /// AMX-BF16, AMX-TILE and AMX-INT8.
        const FEATURES: u32 = 1 << 22 | 1 << 24 | 1 << 25;
        static FOUND: OnceLock<bool> = OnceLock::new();
        let found = || {
            Avx512Bf16::detect().is_some()
                && __cpuid_count(7, 0).edx & FEATURES == FEATURES
                && is_permitted()
        };
        FOUND.get_or_init(found).then_some(Self(()))
    }

    /// This thread's unit, with sums of zero. A thread holds one at a time.
    pub(super) fn unit(self) -> Unit {
        #[repr(C, align(64))]
        struct Shapes {
            palette: [u8; 16],
            bytes: [u16; 16],
            rows: [u8; 16],
        }
        static EIGHT_SQUARES: Shapes = Shapes {
            palette: [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
            bytes: [64, 64, 64, 64, 64, 64, 64, 64, 0, 0, 0, 0, 0, 0, 0, 0],
            rows: [16, 16, 16, 16, 16, 16, 16, 16, 0, 0, 0, 0, 0, 0, 0, 0],
        };
        // SAFETY: `self` exists only where the instruction does, and it reads those 64 bytes.
        unsafe { asm!("ldtilecfg [{}]", in(reg) &EIGHT_SQUARES, options(nostack, readonly)) };
        Unit(PhantomData)
    }
}

/// Linux saves the unit's 8 KB of registers only for a process that asks it to.
#[cfg(target_os = "linux")]
fn is_permitted() -> bool {
    use std::ffi::c_long;
    unsafe extern "C" {
        fn syscall(number: c_long, ...) -> c_long;
    }
    const ARCH_PRCTL: c_long = 158;
    const REQUEST_PERMISSION: c_long = 0x1023;
    const TILE_DATA: c_long = 18;
    // SAFETY: the call takes no pointer, and a kernel that does not know it returns an error.
    unsafe { syscall(ARCH_PRCTL, REQUEST_PERMISSION, TILE_DATA) == 0 }
}

#[cfg(not(target_os = "linux"))]
fn is_permitted() -> bool {
    false
}

/// The bits of each sum: an `f32` from bf16, and an `i32` from bytes.
#[repr(align(64))]
pub(super) struct Sums(pub [[u32; SIDE]; SIDE]);

/// Rows of 64 bytes, `stride` bytes apart.
#[derive(Clone, Copy)]
pub(super) struct Lines<'a> {
    start: *const u8,
    stride: usize,
    borrowed: PhantomData<&'a [u8]>,
}

impl<'a> Lines<'a> {
    /// The first 16 such rows of `values`, which start every `stride` values.
    #[inline(always)]
    pub fn of<T>(values: &'a [T], stride: usize) -> Self {
        let stride = stride * size_of::<T>();
        assert!(size_of_val(values) >= 15 * stride + 64);
        Self { start: values.as_ptr().cast(), stride, borrowed: PhantomData }
    }
}

/// Registers 0 to 3 are the quarters of the sums, 4 and 5 the left operand, and 6 and 7 the right.
pub(super) struct Unit(PhantomData<*const ()>);

macro_rules! add_products {
    ($(#[$about:meta])* $name:ident, $instruction:literal) => {
        $(#[$about])*
        ///
        /// `left` is the upper and the lower rows. `right` is the first and the last columns, with
        /// a line for each word of a row.
        #[inline(always)]
        pub fn $name(&mut self, left: [Lines<'_>; 2], right: [Lines<'_>; 2]) {
            // SAFETY: `self` has set the registers' shapes, and `Lines::of` has checked that all
            // that is read lies in a slice.
            unsafe {
                asm!(
                    "tileloadd tmm4, [{0} + {1}]",
                    "tileloadd tmm6, [{4} + {5}]",
                    concat!($instruction, " tmm0, tmm4, tmm6"),
                    "tileloadd tmm7, [{6} + {7}]",
                    concat!($instruction, " tmm1, tmm4, tmm7"),
                    "tileloadd tmm5, [{2} + {3}]",
                    concat!($instruction, " tmm2, tmm5, tmm6"),
                    concat!($instruction, " tmm3, tmm5, tmm7"),
                    in(reg) left[0].start, in(reg) left[0].stride,
                    in(reg) left[1].start, in(reg) left[1].stride,
                    in(reg) right[0].start, in(reg) right[0].stride,
                    in(reg) right[1].start, in(reg) right[1].stride,
                    options(nostack, readonly, preserves_flags),
                );
            }
        }
    };
}

impl Unit {
    add_products!(
        /// Adds the products of words that hold two bf16 values.
        add_pairs,
        "tdpbf16ps"
    );
    add_products!(
        /// Adds the products of words that hold four bytes, unsigned on the left.
        add_bytes,
        "tdpbusd"
    );

    /// Moves the sums out, and leaves zeros.
    #[inline(always)]
    pub fn take(&mut self, sums: &mut Sums) {
        // SAFETY: `self` has set the registers' shapes, and the four quarters make up `sums`.
        unsafe {
            asm!(
                "tilestored [{0} + {1}], tmm0",
                "tilezero tmm0",
                "tilestored [{0} + {1} + 64], tmm1",
                "tilezero tmm1",
                "tilestored [{0} + {1} + 2048], tmm2",
                "tilezero tmm2",
                "tilestored [{0} + {1} + 2112], tmm3",
                "tilezero tmm3",
                in(reg) sums,
                in(reg) size_of::<[u32; SIDE]>(),
                options(nostack, preserves_flags),
            );
        }
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        // SAFETY: `self` exists only where the instruction does.
        unsafe { asm!("tilerelease", options(nostack, nomem, preserves_flags)) };
    }
}
