//! Turns the caller's pointers into references, and refuses null ones.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::error::{LanefoldError, Result};

/// UTF-8 that need not end in a zero.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LanefoldString {
    /// Its first byte.
    pub data: *const c_char,
    /// The number of its bytes.
    pub size: usize,
}

impl LanefoldString {
    pub unsafe fn bytes<'a>(self, name: &str) -> Result<&'a [u8]> {
        unsafe { array(self.data.cast(), self.size, name) }
    }

    pub unsafe fn text<'a>(self, name: &str) -> Result<&'a str> {
        str::from_utf8(unsafe { self.bytes(name) }?)
            .map_err(|_| LanefoldError::misuse(format!("`{name}` is not valid UTF-8")))
    }
}

impl From<&str> for LanefoldString {
    fn from(text: &str) -> Self {
        LanefoldString { data: text.as_ptr().cast(), size: text.len() }
    }
}

#[inline]
pub unsafe fn input<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    unsafe { pointer.as_ref() }.ok_or_else(|| null(name))
}

#[inline]
pub unsafe fn output<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut MaybeUninit<T>> {
    unsafe { pointer.cast::<MaybeUninit<T>>().as_mut() }.ok_or_else(|| null(name))
}

#[inline]
pub unsafe fn array<'a, T>(items: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if items.is_null() => Err(null(name)),
        _ if count > isize::MAX as usize / size_of::<T>() => {
            Err(LanefoldError::misuse(format!("`{name}` cannot have {count} items")))
        }
        _ => Ok(unsafe { std::slice::from_raw_parts(items, count) }),
    }
}

pub unsafe fn free<T>(pointer: *mut T) {
    if !pointer.is_null() {
        drop(unsafe { Box::from_raw(pointer) });
    }
}

/// A struct that C reads, followed by what its pointers lead to.
#[repr(C)]
pub struct Owning<View, Storage>(View, Storage);

impl<View, Storage> Owning<View, Storage> {
    pub fn into_view(view: View, storage: Storage) -> *mut View {
        Box::into_raw(Box::new(Owning(view, storage))).cast()
    }

    pub unsafe fn free(view: *mut View) {
        unsafe { free(view.cast::<Self>()) }
    }
}

#[cold]
fn null(name: &str) -> LanefoldError {
    LanefoldError::misuse(format!("`{name}` is null"))
}
