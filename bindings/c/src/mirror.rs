//! A module op by op. `lanefold::mirror` has the rules.

use std::sync::{Mutex, MutexGuard};

use lanefold::mirror::{
    BlockHandle, DictionaryHandle, Isolation, Kind, KindHandle, Mirror, OpHandle, Region, TypeHandle,
    ValueHandle,
};

use crate::error::{LanefoldCause, LanefoldError, Result, call};
use crate::pointers::{LanefoldString, array, free, input, output};

/// A copy of a compiler's ops, in MLIR's generic terms. Its types, dictionaries and kinds last from run to run.
///
/// Each sort of handle is numbered from 0 in the order of making, without gaps. A call that fails changes nothing.
pub struct LanefoldMirror(Mutex<Mirror>);

/// A type.
pub type LanefoldType = u32;
/// A dictionary of attributes.
pub type LanefoldDictionary = u32;
/// A kind of op.
pub type LanefoldKind = u32;
/// An op.
pub type LanefoldOp = u32;
/// A block.
pub type LanefoldBlock = u32;
/// A result or a block argument. Those of one op or block are consecutive.
pub type LanefoldValue = u32;

/// No handle. As an operand, it stands for a value that is defined later.
pub const LANEFOLD_NONE: u32 = 0xFFFF_FFFF;
/// The block of the outermost ops, which a mirror has from the start.
pub const LANEFOLD_TOP_BLOCK: u32 = 0;
/// A flag of a region: it may not use values from above.
pub const LANEFOLD_REGION_ISOLATED: u32 = 1;
/// A flag of a region: it may use values from above. With neither flag, it gets no such use unless it has one.
pub const LANEFOLD_REGION_OPEN: u32 = 2;
/// A flag of a region: definitions must come before their uses, as they need not in a graph region.
pub const LANEFOLD_REGION_ORDERED: u32 = 4;

const _: () = assert!(LANEFOLD_NONE == ValueHandle::LATER.0 && LANEFOLD_TOP_BLOCK == BlockHandle::TOP.0);

/// The name and attributes of an op.
#[repr(C)]
pub struct LanefoldKindInfo {
    /// Its full name, such as `vector.shuffle`.
    pub name: LanefoldString,
    /// Its inherent attributes, as in `<{...}>`, or `LANEFOLD_NONE`. Those that are left out have their defaults.
    pub properties: LanefoldDictionary,
    /// Its discardable attributes, or `LANEFOLD_NONE`. An op that has any is not merged or looked through.
    pub attributes: LanefoldDictionary,
}

/// Makes an empty mirror, for `lanefold_mirror_free`.
#[unsafe(no_mangle)]
pub extern "C" fn lanefold_mirror_new() -> *mut LanefoldMirror {
    Box::into_raw(Box::new(LanefoldMirror(Mutex::default())))
}

/// Frees a mirror. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_free(mirror: *mut LanefoldMirror) {
    unsafe { free(mirror) }
}

/// Forgets all ops, blocks and values, as a run does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_clear(mirror: *mut LanefoldMirror) -> *mut LanefoldError {
    call(|| unsafe { lock(mirror) }.map(|mut mirror| mirror.clear()))
}

/// About the memory that its dictionaries and kinds take. To give it back, go on with a new mirror.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_table_bytes(
    mirror: *const LanefoldMirror,
    bytes: *mut usize,
) -> *mut LanefoldError {
    unsafe { answer(mirror, bytes, |mirror| Ok(mirror.table_bytes())) }
}

/// Adds a type by its text, without aliases. Equal types get one handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_add_type(
    mirror: *mut LanefoldMirror,
    text: LanefoldString,
    handle: *mut LanefoldType,
) -> *mut LanefoldError {
    unsafe { answer(mirror, handle, |mirror| Ok(mirror.add_type(text.text("text")?)?.0)) }
}

/// Adds a dictionary by its text, with braces and without aliases. Equal texts get one handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_add_dictionary(
    mirror: *mut LanefoldMirror,
    text: LanefoldString,
    handle: *mut LanefoldDictionary,
) -> *mut LanefoldError {
    unsafe { answer(mirror, handle, |mirror| Ok(mirror.add_dictionary(text.text("text")?)?.0)) }
}

/// Whether the dictionaries of an op of this name and these results matter. If not, `{}` will do for them, which
/// spares the printing of weights and debug information. Those of an op that may declare a data layout always matter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_reads_dictionaries(
    mirror: *const LanefoldMirror,
    name: LanefoldString,
    results: *const LanefoldType,
    result_count: usize,
    reads: *mut bool,
) -> *mut LanefoldError {
    unsafe {
        answer(mirror, reads, |mirror| {
            Ok(mirror
                .reads_dictionaries(name.text("name")?, array(results.cast(), result_count, "results")?)?)
        })
    }
}

/// Adds a kind of op. Each call makes a new one, and pure ops that are not modelled merge only within a kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_add_kind(
    mirror: *mut LanefoldMirror,
    kind: *const LanefoldKindInfo,
    handle: *mut LanefoldKind,
) -> *mut LanefoldError {
    unsafe { answer(mirror, handle, |mirror| Ok(mirror.add_kind(borrow_kind(kind)?)?.0)) }
}

/// The text of a type, which may be one that a run has added. It lasts as long as the mirror.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_type_text(
    mirror: *const LanefoldMirror,
    handle: LanefoldType,
    text: *mut LanefoldString,
) -> *mut LanefoldError {
    unsafe { answer(mirror, text, |mirror| Ok(mirror.type_text(TypeHandle(handle))?.into())) }
}

/// The text of a dictionary, which may be one that a run has added. It lasts as long as the mirror.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_dictionary_text(
    mirror: *const LanefoldMirror,
    handle: LanefoldDictionary,
    text: *mut LanefoldString,
) -> *mut LanefoldError {
    unsafe { answer(mirror, text, |mirror| Ok(mirror.dictionary_text(DictionaryHandle(handle))?.into())) }
}

/// A kind, which may be one that a run has added. Its name lasts as long as the mirror.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_kind(
    mirror: *const LanefoldMirror,
    handle: LanefoldKind,
    kind: *mut LanefoldKindInfo,
) -> *mut LanefoldError {
    let view = |mirror: &mut Mirror| {
        let Kind { name, properties, attributes } = mirror.kind(KindHandle(handle))?;
        Ok(LanefoldKindInfo {
            name: name.into(),
            properties: properties.map_or(LANEFOLD_NONE, |it| it.0),
            attributes: attributes.map_or(LANEFOLD_NONE, |it| it.0),
        })
    };
    unsafe { answer(mirror, kind, view) }
}

/// Makes room for about so many ops, which spares a large module the copying as it grows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_reserve(
    mirror: *mut LanefoldMirror,
    ops: usize,
) -> *mut LanefoldError {
    call(|| unsafe { lock(mirror) }.map(|mut mirror| mirror.reserve(ops)))
}

/// Adds an op at the end of a block. The run checks its type rule.
///
/// An op `is_pure` if it has no effect and is no terminator. Then it goes if it is unused, and merges with an
/// equal one, though lanefold does not model it. That is not done for ops with regions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_add_op(
    mirror: *mut LanefoldMirror,
    block: LanefoldBlock,
    kind: LanefoldKind,
    operands: *const LanefoldValue,
    operand_count: usize,
    results: *const LanefoldType,
    result_count: usize,
    is_pure: bool,
    op: *mut LanefoldOp,
    first_result: *mut LanefoldValue,
) -> *mut LanefoldError {
    unsafe {
        answer(mirror, op, |mirror| {
            let first_result = output(first_result, "first_result")?;
            let operands = array(operands.cast(), operand_count, "operands")?;
            let results = array(results.cast(), result_count, "results")?;
            let (op, first) =
                mirror.add_op(BlockHandle(block), KindHandle(kind), operands, results, is_pure)?;
            first_result.write(first.0);
            Ok(op.0)
        })
    }
}

/// Gives an operand that was `LANEFOLD_NONE` its value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_set_operand(
    mirror: *mut LanefoldMirror,
    op: LanefoldOp,
    index: usize,
    value: LanefoldValue,
) -> *mut LanefoldError {
    call(|| Ok(unsafe { lock(mirror) }?.set_operand(OpHandle(op), index, ValueHandle(value))?))
}

/// Gives an op one more region, without blocks. `flags` are those of `LANEFOLD_REGION_*` that hold.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_add_region(
    mirror: *mut LanefoldMirror,
    op: LanefoldOp,
    flags: u32,
) -> *mut LanefoldError {
    call(|| {
        let isolation = match flags & !LANEFOLD_REGION_ORDERED {
            0 => Isolation::Unknown,
            LANEFOLD_REGION_ISOLATED => Isolation::Isolated,
            LANEFOLD_REGION_OPEN => Isolation::Open,
            _ => return Err(LanefoldError::misuse(format!("no region has the flags {flags}"))),
        };
        let region = Region { isolation, is_ordered: flags & LANEFOLD_REGION_ORDERED != 0 };
        Ok(unsafe { lock(mirror) }?.add_region(OpHandle(op), region)?)
    })
}

/// Adds a block at the end of the `region` of that number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_add_block(
    mirror: *mut LanefoldMirror,
    op: LanefoldOp,
    region: usize,
    arguments: *const LanefoldType,
    argument_count: usize,
    block: *mut LanefoldBlock,
    first_argument: *mut LanefoldValue,
) -> *mut LanefoldError {
    unsafe {
        answer(mirror, block, |mirror| {
            let first_argument = output(first_argument, "first_argument")?;
            let arguments = array(arguments.cast(), argument_count, "arguments")?;
            let (block, first) = mirror.add_block(OpHandle(op), region, arguments)?;
            first_argument.write(first.0);
            Ok(block.0)
        })
    }
}

/// Says which blocks the last op of `block` can branch to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_set_successors(
    mirror: *mut LanefoldMirror,
    block: LanefoldBlock,
    successors: *const LanefoldBlock,
    successor_count: usize,
) -> *mut LanefoldError {
    call(|| unsafe {
        let successors = array(successors.cast(), successor_count, "successors")?;
        Ok(lock(mirror)?.set_successors(BlockHandle(block), successors)?)
    })
}

/// Writes the result of `work` on the mirror to `out`, which is checked first.
#[inline]
pub unsafe fn answer<T>(
    mirror: *const LanefoldMirror,
    out: *mut T,
    work: impl FnOnce(&mut Mirror) -> Result<T>,
) -> *mut LanefoldError {
    call(|| unsafe {
        let out = output(out, "the pointer to the result")?;
        out.write(work(&mut *lock(mirror)?)?);
        Ok(())
    })
}

#[inline]
unsafe fn lock<'a>(mirror: *const LanefoldMirror) -> Result<MutexGuard<'a, Mirror>> {
    let locked = unsafe { input(mirror, "mirror") }?.0.lock();
    locked.map_err(|_| LanefoldError::new(LanefoldCause::Bug, "an internal error has spoilt this mirror"))
}

unsafe fn borrow_kind<'a>(kind: *const LanefoldKindInfo) -> Result<Kind<'a>> {
    let dictionary = |handle| (handle != LANEFOLD_NONE).then_some(DictionaryHandle(handle));
    unsafe {
        let kind = input(kind, "kind")?;
        Ok(Kind {
            name: kind.name.text("name")?,
            properties: dictionary(kind.properties),
            attributes: dictionary(kind.attributes),
        })
    }
}
