//! Finds out from the text of a loop whether it is marked not to be unrolled.

/// Knows LLVM's loop annotations, SPIR-V's loop control, and attributes that say so in plain words.
pub fn forbids_unrolling(text: &str) -> bool {
    let is_filler = |c: &char| c.is_whitespace() || "_.-\"".contains(*c);
    let text: String = text.chars().filter(|c| !is_filler(c)).map(|c| c.to_ascii_lowercase()).collect();
    let is_on = |rest: &str| !rest.starts_with("=false");
    let is_one = |number: &str| number.split([':', ',', '}', '>']).next() == Some("1");
    let bans = |(before, rest): (&str, &str)| {
        if ["no", "dont", "donot", "disable"].iter().any(|word| before.ends_with(word)) {
            is_on(rest)
        } else if let Some(options) = rest.trim_start_matches('=').strip_prefix('<') {
            let mut options = options.split('>').next().unwrap_or_default().split(',');
            options
                .any(|option| option == "disable=true" || option.strip_prefix("count=").is_some_and(is_one))
        } else {
            !is_on(rest)
                || rest.strip_prefix("disable").is_some_and(is_on)
                || ["factor=", "count="].iter().any(|key| rest.strip_prefix(key).is_some_and(is_one))
        }
    };
    let around =
        |word: &'static str| text.match_indices(word).map(|(at, _)| (&text[..at], &text[at + word.len()..]));
    around("unroll").any(bans) || around("disablenonforced").any(|(_, rest)| is_on(rest))
}

#[cfg(test)]
mod tests {
    use super::forbids_unrolling;

    #[test]
    fn tells_a_ban_from_other_hints() {
        for (attributes, forbids) in [
            ("{loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}", true),
            ("{a = #llvm.loop_annotation<unroll = #llvm.loop_unroll<count = 1 : i32>>}", true),
            ("{a = #llvm.loop_annotation<disableNonforced = true>}", true),
            ("{spirv.loop_control = #spirv.loop_control<DontUnroll>}", true),
            ("{acme.no_unroll}", true),
            ("{acme.unroll = false}", true),
            ("{tt.loop_unroll_factor = 1 : i32}", true),
            ("{acme.no_unroll = false}", false),
            ("{a = #llvm.loop_annotation<vectorize = <disable = true>, unroll = <count = 16 : i32>>}", false),
            (
                "{a = #llvm.loop_annotation<unroll = <runtimeDisable = true>, unrollAndJam = <disable = true>>}",
                false,
            ),
        ] {
            assert_eq!(forbids_unrolling(attributes), forbids, "{attributes}");
        }
    }
}
