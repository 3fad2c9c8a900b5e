//! What threads keep from one batch to the next.

use std::sync::{Mutex, PoisonError};

use super::graph::Graph;
use super::recipes::RecipeBook;
use super::tiles::Networks;

/// A thread forgets its heads and recipes when it has more of those, or a larger book, than this.
const MAX_HEADS: usize = 1 << 16;
const MAX_BOOK_SIZE: usize = 1 << 20;

/// The prices and recipes that runs with one target and one list of forbidden ops have worked out, a set for each
/// thread. It only saves time.
#[derive(Default)]
pub struct Memory(Mutex<Vec<(Graph, RecipeBook, Networks)>>);

impl Memory {
    pub(super) fn lend<T>(&self, work: impl FnOnce(&mut Graph, &mut RecipeBook) -> T) -> T {
        self.lend_all(|graph, book, _| work(graph, book))
    }

    pub(super) fn lend_all<T>(
        &self,
        work: impl FnOnce(&mut Graph, &mut RecipeBook, &mut Networks) -> T,
    ) -> T {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut tables = lock().pop().unwrap_or_default();
        let (graph, book, networks) = &mut tables;
        let result = work(graph, book, networks);
        if graph.heads().len() <= MAX_HEADS
            && book.size() + networks.size() <= MAX_BOOK_SIZE
            && graph.store().len() <= MAX_HEADS
        {
            graph.clear();
            graph.tables_mut().1.clear();
            lock().push(tables);
        }
        result
    }
}
