//! Reads the value of `--pass-pipeline`, such as `builtin.module(func.func(canonicalize{top-down=true}), cse)`.

use std::str::FromStr;

/// A pipeline that asks for nothing but what lanefold always does.
#[derive(Clone)]
pub struct Pipeline;

impl FromStr for Pipeline {
    type Err = String;

    fn from_str(mut rest: &str) -> Result<Self, String> {
        let mut depth = 0usize;
        loop {
            let (name, after) = rest.split_at(rest.find(['(', ')', '{', '}', ',']).unwrap_or(rest.len()));
            rest = match (name.trim(), after.strip_prefix('(')) {
                ("", _) => return Err(expected("the name of a pass", after)),
                // The name is that of the op which the passes inside run on.
                (_, Some(inside)) => {
                    depth += 1;
                    rest = inside.trim_start();
                    if !rest.starts_with(')') {
                        continue;
                    }
                    rest
                }
                ("canonicalize" | "cse", None) => {
                    skip_options(after).ok_or("a `{` or a quote is not closed")?
                }
                (other, None) => {
                    return Err(format!("lanefold has no pass `{other}`, only `canonicalize` and `cse`"));
                }
            };
            while let Some(outside) = rest.strip_prefix(')').filter(|_| depth > 0) {
                (rest, depth) = (outside.trim_start(), depth - 1);
            }
            match rest.strip_prefix(',') {
                Some(next) => rest = next,
                None if rest.is_empty() && depth == 0 => return Ok(Pipeline),
                None => return Err(expected(if depth > 0 { "`,` or `)`" } else { "`,`" }, rest)),
            }
        }
    }
}

/// What follows the options that `text` may open with. Their values can hold braces and quotes.
fn skip_options(text: &str) -> Option<&str> {
    let Some(mut rest) = text.strip_prefix('{') else { return Some(text) };
    let mut depth = 1;
    while depth > 0 {
        let (mark, after) = rest[rest.find(['{', '}', '"', '\''])?..].split_at(1);
        rest = after;
        match mark {
            "{" => depth += 1,
            "}" => depth -= 1,
            quote => rest = rest.split_once(quote)?.1,
        }
    }
    Some(rest.trim_start())
}

fn expected(what: &str, rest: &str) -> String {
    if rest.is_empty() {
        format!("expected {what} at its end")
    } else {
        format!("expected {what} before `{rest}`")
    }
}
