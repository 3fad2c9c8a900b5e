//! Regions, loops, branches and ops with side effects.

use super::values::is_fixed;
use super::{Generator, Maker, Name, Statement, arithmetic, list, made, types_of};
use crate::ir::{Type, TypeKind};

pub const MAKERS: &[(usize, Maker)] = &[
    (5, print),
    (5, call),
    (7, for_loop),
    (5, if_else),
    (1, while_loop),
    (2, affine_loop),
    (3, diamond),
    (2, block_loop),
];

const MAX_DEPTH: usize = 2;

fn is_plain(ty: Type) -> bool {
    ty.memory().is_none()
}

/// One or two values for a region to work on, unless regions are nested too deeply already.
fn carried(g: &mut Generator) -> Option<Vec<Name>> {
    let count = if g.depth < MAX_DEPTH { g.choices.between(1, 2) } else { return None };
    (0..count).map(|_| g.operand(|_| true)).collect()
}

fn names_like(g: &mut Generator, values: &[Name]) -> Vec<Name> {
    values.iter().map(|value| g.name(value.ty)).collect()
}

/// A few ops that see `arguments`, and values like `yielded` for their terminator.
fn block(g: &mut Generator, arguments: &[Name], yielded: &[Name]) -> (Vec<Statement>, Vec<Name>) {
    nested(g, |g| fill_block(g, arguments, yielded))
}

/// The statements that `fill` makes, whose values are not seen outside, and what it returns.
fn nested<T>(g: &mut Generator, fill: impl FnOnce(&mut Generator) -> T) -> (Vec<Statement>, T) {
    let (outer, visible) = (std::mem::take(&mut g.body), g.scope.len());
    g.depth += 1;
    let result = fill(g);
    g.depth -= 1;
    g.scope.truncate(visible);
    (std::mem::replace(&mut g.body, outer), result)
}

fn fill_block(g: &mut Generator, arguments: &[Name], yielded: &[Name]) -> Vec<Name> {
    g.scope.extend(arguments);
    if let [index, vector, ..] = *arguments
        && index.ty == Type::index()
        && vector.ty.rank() > 0
        && g.choices.percent(70)
    {
        visit_row(g, vector, index);
    }
    g.steps(0, 4);
    for &value in if arguments.is_empty() { yielded } else { arguments } {
        if value.ty.rank() > 0 && is_fixed(value.ty) && g.choices.percent(35) {
            work_in_another_layout(g, value);
        }
    }
    let latest = |g: &mut Generator, ty| g.existing(|other| other == ty).unwrap_or_else(|| g.argument(ty));
    yielded.iter().map(|value| latest(g, value.ty)).collect()
}

/// Reads or writes the row that a loop's counter names.
fn visit_row(g: &mut Generator, vector: Name, counter: Name) {
    let row = vector.ty.row(1);
    if g.choices.percent(70) {
        let source = g.value(vector.ty);
        g.extract(source, &counter.to_string(), row);
    }
    let value = g.value(row);
    g.insert(value, vector, &counter.to_string());
}

/// Computes on the rows of `vector`, one by one or in another order, and puts them back.
fn work_in_another_layout(g: &mut Generator, vector: Name) {
    let (ty, rows) = (vector.ty, vector.ty.dims()[0].size as usize);
    let work = |g: &mut Generator, value: Name| {
        arithmetic::elementwise(g, value, None).filter(|result| result.ty == value.ty).unwrap_or(value)
    };
    let order = g.choices.permutation(rows);
    if g.choices.percent(50) {
        let shuffle = |g: &mut Generator, value: Name, order: &[usize]| {
            g.op(
                ty,
                format_args!("vector.shuffle {value}, {value} [{}]", list(order)),
                format_args!("{ty}, {ty}"),
            )
        };
        let mut back = Vec::from_iter(0..rows);
        back.sort_by_key(|&at| order[at]);
        let moved = shuffle(g, vector, &order);
        let result = work(g, moved);
        shuffle(g, result, &back);
    } else {
        order.into_iter().take(4).fold(vector, |whole, at| {
            let row = g.extract(vector, &at.to_string(), ty.row(1));
            let row = work(g, row);
            g.insert(row, whole, &at.to_string())
        });
    }
}

fn typed(values: &[Name]) -> String {
    format!("{} : {}", list(values), types_of(values))
}

fn declared(values: &[Name]) -> String {
    list(values.iter().map(|value| format!("{value}: {}", value.ty)))
}

fn initialized(arguments: &[Name], values: &[Name]) -> String {
    list(arguments.iter().zip(values).map(|(argument, value)| format!("{argument} = {value}")))
}

fn print(g: &mut Generator) -> Option<()> {
    let value = g.operand(is_plain)?;
    made(g.line(&[], format_args!("vector.print {value} : {}", value.ty)))
}

/// The callee is an argument, so the function needs no declaration beside it.
fn call(g: &mut Generator) -> Option<()> {
    let value = g.operand(|_| true)?;
    let signature = format!("({0}) -> {0}", value.ty);
    let callee = g.name(Type::new(TypeKind::Other(signature.as_str().into())));
    made(g.line(&[value.ty], format_args!("func.call_indirect {callee}({value}) : {signature}")))
}

fn for_loop(g: &mut Generator) -> Option<()> {
    let values = carried(g)?;
    let rows = values[0].ty.dims().first().map_or(3, |dim| dim.size.min(5) as i64);
    let bounds = [
        g.choices.of(&[0, 0, 0, 1, -1]),
        g.choices.of(&[rows, rows, rows, rows + 1, 1, 0]),
        g.choices.of(&[1, 1, 1, 2]),
    ];
    let [start, end, step] = bounds.map(|bound| g.index_constant(bound));
    let end = if g.choices.percent(15) { g.argument(Type::index()) } else { end };
    counted_loop(g, "scf", &format!("{start} to {end} step {step}"), &values)
}

/// A short loop around `work`, which gets its counter. If that leaves a value, the loop sums those up.
pub fn loop_around(g: &mut Generator, work: impl FnOnce(&mut Generator, Name) -> Option<Name>) -> Option<()> {
    let trips = if g.depth < MAX_DEPTH { g.choices.between(2, 4) as i64 } else { return None };
    let [start, end, step] = [0, trips, 1].map(|bound| g.index_constant(bound));
    let end = if g.choices.percent(25) { g.argument(Type::index()) } else { end };
    let counter = g.name(Type::index());
    let (body, sum) = nested(g, |g| {
        let value = work(g, counter)?;
        let total = g.name(value.ty);
        Some((total, arithmetic::binary(g, "add", total, value)))
    });
    let head = format!("scf.for {counter} = {start} to {end} step {step}");
    let Some((total, next)) = sum else {
        g.statement(&[], &[counter], vec![(head + " {", body), ("}".into(), Vec::new())]);
        return Some(());
    };
    let (first, result) = (g.value(total.ty), g.name(total.ty));
    let head = format!("{result} = {head} iter_args({total} = {first}) -> ({}) {{", total.ty);
    let tail = format!("  scf.yield {}\n}}", typed(&[next]));
    g.statement(&[result], &[counter, total], vec![(head, body), (tail, Vec::new())]);
    Some(())
}

fn affine_loop(g: &mut Generator) -> Option<()> {
    let values = carried(g)?;
    let range = g.choices.of(&["0 to 3", "0 to 3", "1 to 4 step 2", "1 to 2", "2 to 2"]);
    counted_loop(g, "affine", range, &values)
}

fn counted_loop(g: &mut Generator, dialect: &str, range: &str, values: &[Name]) -> Option<()> {
    let arguments = [vec![g.name(Type::index())], names_like(g, values)].concat();
    let (body, yielded) = block(g, &arguments, values);
    let (results, types) = (names_like(g, values), types_of(values));
    let (counter, carried) = (arguments[0], initialized(&arguments[1..], values));
    let head = format!(
        "{} = {dialect}.for {counter} = {range} iter_args({carried}) -> ({types}) {{",
        list(&results)
    );
    let tail = format!("  {dialect}.yield {}\n}}", typed(&yielded));
    g.statement(&results, &arguments, vec![(head, body), (tail, Vec::new())]);
    Some(())
}

fn if_else(g: &mut Generator) -> Option<()> {
    let values = carried(g)?;
    let condition = g.value(Type::int(1));
    if g.choices.percent(20) {
        let (body, shown) = block(g, &[], &values[..1]);
        let print =
            if is_plain(shown[0].ty) { format!("  vector.print {}\n", typed(&shown)) } else { String::new() };
        g.statement(&[], &[], vec![(format!("scf.if {condition} {{"), body), (print + "}", Vec::new())]);
        return Some(());
    }
    let ((first, first_yields), (second, second_yields)) = (block(g, &[], &values), block(g, &[], &values));
    let results = names_like(g, &values);
    let parts = vec![
        (format!("{} = scf.if {condition} -> ({}) {{", list(&results), types_of(&values)), first),
        (format!("  scf.yield {}\n}} else {{", typed(&first_yields)), second),
        (format!("  scf.yield {}\n}}", typed(&second_yields)), Vec::new()),
    ];
    g.statement(&results, &[], parts);
    Some(())
}

/// Ops that add one to `counter` and say whether it is still below a small limit, with the values that they define.
/// They are plain text so that shrinking cannot make the loop endless.
fn count(g: &mut Generator, counter: Name) -> (String, [Name; 4]) {
    let [one, limit, next] = [(); 3].map(|()| g.name(Type::index()));
    let (more, end) = (g.name(Type::int(1)), g.choices.of(&[3, 3, 4, 2, 1]));
    let text = format!(
        "{one} = arith.constant 1 : index\n{limit} = arith.constant {end} : index\n\
         {next} = arith.addi {counter}, {one} : index\n{more} = arith.cmpi ult, {next}, {limit} : index"
    );
    (text, [one, limit, next, more])
}

fn while_loop(g: &mut Generator) -> Option<()> {
    let values = carried(g)?;
    let values = [vec![g.index_constant(0)], values].concat();
    let [before, after, results] = [(); 3].map(|()| names_like(g, &values));
    let (count, locals @ [.., next, more]) = count(g, before[0]);
    let (body, yielded) = block(g, &after, &values[1..]);
    let (types, passed) = (types_of(&values), typed(&[&[next], &before[1..]].concat()));
    let (list, count) = (list(&results), count.replace('\n', "\n  "));
    let head = format!(
        "{list} = scf.while ({}) : ({types}) -> ({types}) {{\n  {count}\n  scf.condition({more}) {passed}\n}} do {{\n^bb0({}):",
        initialized(&before, &values),
        declared(&after)
    );
    let tail = format!("  scf.yield {}\n}}", typed(&[&after[..1], &yielded].concat()));
    g.statement(&results, &[&before[..], &locals, &after].concat(), vec![(head, body), (tail, Vec::new())]);
    Some(())
}

/// Two blocks that join again. Sometimes no branch leads to the second.
fn diamond(g: &mut Generator) -> Option<()> {
    let values = if g.depth == 0 { carried(g)? } else { return None };
    let condition = g.value(Type::int(1));
    let arguments = names_like(g, &values);
    let ((first, from_first), (second, from_second)) =
        (block(g, &arguments, &values), block(g, &[], &values));
    let results = names_like(g, &values);
    let label = results[0].number;
    let other = if g.choices.percent(85) {
        format!("^else{label}")
    } else {
        format!("^join{label}({})", typed(&values))
    };
    let branch = format!("cf.cond_br {condition}, ^then{label}({}), {other}", typed(&values));
    let parts = vec![
        (format!("{branch}\n^then{label}({}):", declared(&arguments)), first),
        (format!("cf.br ^join{label}({})\n^else{label}:", typed(&from_first)), second),
        (
            format!("cf.br ^join{label}({})\n^join{label}({}):", typed(&from_second), declared(&results)),
            Vec::new(),
        ),
    ];
    g.statement(&results, &arguments, parts);
    Some(())
}

/// A block that branches to itself. What it defines dominates all that follows.
fn block_loop(g: &mut Generator) -> Option<()> {
    let values = if g.depth == 0 { carried(g)? } else { return None };
    let values = [vec![g.index_constant(0)], values].concat();
    let arguments = names_like(g, &values);
    let (body, yielded) = block(g, &arguments, &values[1..]);
    let (count, locals @ [.., next, more]) = count(g, arguments[0]);
    let (label, again) = (next.number, typed(&[&[next], &yielded[..]].concat()));
    let head = format!("cf.br ^loop{label}({})\n^loop{label}({}):", typed(&values), declared(&arguments));
    let tail = format!("{count}\ncf.cond_br {more}, ^loop{label}({again}), ^exit{label}\n^exit{label}:");
    g.statement(
        &arguments[1..],
        &[&arguments[..1], &locals].concat(),
        vec![(head, body), (tail, Vec::new())],
    );
    g.scope.extend(yielded);
    Some(())
}
