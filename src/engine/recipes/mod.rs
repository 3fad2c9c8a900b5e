//! Recipes: the cheapest moves that put given lanes in place, whatever ops had them before.

mod book;
mod direct;
mod elements;
mod geometry;
mod goal;
mod inserts;
mod reshapes;
mod search;
mod shuffles;

pub use book::{Recipe, RecipeBook, Step};
pub use goal::{Goal, Pick, Picks};
pub use search::{Budget, Part};
