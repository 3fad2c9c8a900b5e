//! Drafts the modelled ops of a long text on a second thread, ahead of the reader.
//!
//! The helper guesses that ops start lines. The reader takes a draft only for an op that it has itself arrived
//! at, and reads what is not ready by then. So it never waits for one, and the result is the same either way.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use super::modelled::{Draft, Drafted};
use super::{Reader, Result};
use crate::text::boundary::op_after_results;
use crate::text::syntax::blank_op;
use crate::text::token::{Cursor, Token};

const CHUNK_BYTES: usize = 16 << 10;
/// The helper leaves so many chunks to the reader, which is quicker when it has drafts.
const LEAD: usize = 4;
/// It stops this many chunks ahead.
const QUEUE: usize = 32;
/// A shorter text is not worth a thread.
const FEWEST_CHUNKS: usize = 16;

/// The reader's end of the queue.
pub struct Ahead {
    /// How many aliases the helper knows. Its drafts are good until there are more.
    pub aliases: usize,
    /// The chunk that the reader is in.
    reached: Arc<AtomicUsize>,
    queue: Receiver<Batch>,
    batch: Batch,
}

/// The ops of a chunk.
#[derive(Default)]
struct Batch {
    chunk: usize,
    /// The last comes first.
    ops: Vec<Ready>,
    /// All their drafts, in the order of the text.
    drafts: Draft,
}

struct Ready {
    /// Where its name starts.
    name: u32,
    operands: Range<u32>,
    results: Range<u32>,
    drafted: Drafted,
    after: Cursor<'static>,
}

impl Ahead {
    /// Fills in the `draft` of the op whose `name` starts here, if it is ready. The cursor is at what follows the op.
    #[inline]
    pub fn take(&mut self, name: u32, draft: &mut Draft) -> Option<(Drafted, Cursor<'static>)> {
        let chunk = name as usize / CHUNK_BYTES;
        if self.reached.load(Relaxed) != chunk {
            self.reached.store(chunk, Relaxed);
        }
        while self.batch.chunk < chunk {
            self.batch = self.queue.try_recv().ok()?;
        }
        while self.batch.ops.pop_if(|op| op.name < name).is_some() {}
        let Ready { operands, results, drafted, after, .. } = self.batch.ops.pop_if(|op| op.name == name)?;
        let all = &self.batch.drafts;
        draft.operands.clear();
        draft.operands.extend_from_slice(&all.operands[operands.start as usize..operands.end as usize]);
        draft.results.clear();
        draft.results.extend_from_slice(&all.results[results.start as usize..results.end as usize]);
        Some((drafted, after))
    }
}

impl<'a> Reader<'a> {
    /// Reads up to the end of the text.
    pub(super) fn ops_with_help(&mut self) -> Result {
        // On a thread of the pool, the others have texts of their own.
        if self.text.len() < FEWEST_CHUNKS * CHUNK_BYTES
            || rayon::current_thread_index().is_some()
            || rayon::current_num_threads() == 1
        {
            return self.ops_before(usize::MAX);
        }
        // The aliases usually come first.
        self.ops_before(CHUNK_BYTES)?;
        let (text, aliases, types) = (self.text, self.source.aliases.clone(), self.types.clone());
        let ((sender, queue), reached) =
            (sync_channel(QUEUE), Arc::new(AtomicUsize::new(self.cursor.start() / CHUNK_BYTES)));
        self.ahead =
            Some(Ahead { aliases: aliases.len(), reached: reached.clone(), queue, batch: Batch::default() });
        rayon::in_place_scope(|scope| {
            scope.spawn(move |_| {
                let mut helper = Reader { types, ..Reader::new("") };
                helper.source.aliases = aliases;
                helper.draft_chunks(text, &reached, sender);
            });
            // The helper stops when its queue is dropped, which must also happen in a panic.
            let reader = Helped(self);
            reader.0.ops_before(usize::MAX)
        })
    }

    fn draft_chunks(&mut self, text: &'a str, reached: &AtomicUsize, queue: SyncSender<Batch>) {
        let mut chunk = 0;
        loop {
            chunk = (chunk + 1).max(reached.load(Relaxed) + LEAD);
            let start = chunk * CHUNK_BYTES;
            let Some(bytes) = text.as_bytes().get(start..start + CHUNK_BYTES) else { return };
            // It sees no further than the chunk, which bounds the cost of a wrong guess.
            let Some(last) = memchr::memrchr(b'\n', bytes) else { continue };
            self.text = &text[..start + last];
            if queue.send(self.draft_lines(chunk)).is_err() {
                return;
            }
        }
    }

    fn draft_lines(&mut self, chunk: usize) -> Batch {
        let (mut batch, mut from) = (Batch { chunk, ..Batch::default() }, chunk * CHUNK_BYTES);
        batch.ops.reserve(CHUNK_BYTES / 48);
        while let Some(line_break) = memchr::memchr(b'\n', &self.text.as_bytes()[from..]) {
            self.cursor = Cursor::new(self.text, from + line_break);
            from = self.cursor.start();
            while self.draft_next(&mut batch).is_some() {
                from = self.cursor.start();
            }
        }
        batch.ops.reverse();
        batch
    }

    fn draft_next(&mut self, batch: &mut Batch) -> Option<()> {
        let start = self.cursor.start();
        if self.cursor.token == Token::Value {
            self.cursor = op_after_results(self.cursor.clone())?;
        }
        let head = self.op_name(start, 0, 0).ok()?;
        let drafted = self.draft_op(&head, blank_op(head.name)?).ok()?;
        // These may be the end of the chunk, where the op could go on.
        if matches!(self.cursor.token, Token::End | Token::Invalid) {
            return None;
        }
        let operands = append(&mut batch.drafts.operands, &self.draft.operands);
        let results = append(&mut batch.drafts.results, &self.draft.results);
        batch.ops.push(Ready {
            name: head.name_extent.start,
            operands,
            results,
            drafted,
            after: self.cursor.within(""),
        });
        Some(())
    }
}

struct Helped<'r, 'a>(&'r mut Reader<'a>);

impl Drop for Helped<'_, '_> {
    fn drop(&mut self) {
        self.0.ahead = None;
    }
}

fn append<T: Copy>(all: &mut Vec<T>, items: &[T]) -> Range<u32> {
    all.extend_from_slice(items);
    (all.len() - items.len()) as u32..all.len() as u32
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::{CHUNK_BYTES, FEWEST_CHUNKS};
    use crate::text::read;

    #[test]
    fn help_changes_neither_a_module_nor_an_error() {
        let lines = |n: usize| {
            format!(
                "%a{n}:2 = vector.to_elements %v : !t  // %x = ub.poison : i1\n\
                 %b{n} = vector.insert %a{n}#1, %v [0] {{note}}\n : f32 into !t\n loc(\"here\")\n\
                 x.y %b{n},\n arith.constant 1 : i32\n\
                 %c{n} = arith.constant #c\n vector.step : vector<2xindex>\n"
            )
        };
        let body: String = (0..FEWEST_CHUNKS * CHUNK_BYTES / 100).map(lines).collect();
        let text = format!("!t = vector<2xf32>\n#c = 1 : i8\nfunc.func @f(%v: !t) {{\n{body}}}\n");
        let miscounted = text.replace("%a2000:2", "%a2000:3");
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        for (text, is_valid) in [(text, true), (miscounted, false)] {
            let read =
                || read(Arc::new(text.clone())).map(|(ir, source)| (ir.ops, ir.values, ir.blocks, source));
            let (helped, alone) = (read(), pool.install(read));
            assert_eq!(alone.is_ok(), is_valid);
            assert!(format!("{helped:?}") == format!("{alone:?}"));
        }
    }
}
