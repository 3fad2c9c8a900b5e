//! Reads the ops that we do not model: their results, the names that they mention, and their regions.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::scope::{Mark, Mention};
use super::{Failure, Head, Reader, Result};
use crate::ir::{Op, OpId, Type};
use crate::limits;
use crate::text::boundary::{self, Body, Preceding, Tail};
use crate::text::dialects::{Known, is_short_op_name};
use crate::text::token::Token;

/// An opaque op that is being read. It waits in a frame while one of its regions is.
#[derive(Clone, Copy)]
pub struct OpenOp<'a> {
    pub id: OpId,
    pub head: Head<'a>,
    pub known: Known,
    /// Where its names start in [`Reader::header`], and where those since its latest region do.
    pub first_name: usize,
    recent_name: usize,
    /// Whether some name since its latest region may be an argument.
    has_new_names: bool,
    /// The number of brackets that are open.
    depth: usize,
    /// The outermost `[` or `{` that is open. Indices and sizes stand there, and no arguments.
    indices: Option<Indices>,
    /// What its header said of its latest region. Generic form leaves no doubt.
    pub body: Body,
    /// How far the scope had got when it began.
    pub began: Mark,
    /// After a symbol or an arrow, an unknown op can have names that are no values at all.
    may_declare: bool,
}

#[derive(Clone, Copy)]
struct Indices {
    /// How many brackets are open around it.
    depth: usize,
    /// Where its names start in [`Reader::header`].
    first_name: usize,
}

/// A `%name` outside the regions of an opaque op.
#[derive(Clone, Copy)]
pub struct HeaderName {
    pub mention: Mention,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Operand,
    /// An operand that may also name an argument, if the op declares none.
    Suspect,
    /// An operand, unless it names an argument that shadows the value: it stands where one can be declared.
    Binder,
    Argument,
    /// Not in scope: an argument if a region takes it, and else an operand that is defined later.
    Undecided,
}

impl Role {
    fn is_operand(self) -> bool {
        matches!(self, Role::Operand | Role::Suspect | Role::Binder)
    }
}

impl<'a> Reader<'a> {
    /// Reads on from the name of an op, up to its end or its first region.
    pub(super) fn opaque(&mut self, head: Head<'a>) -> Result {
        let id = self.begin_op(&head, Op::Opaque, std::iter::repeat_n(None, head.result_count))?;
        if self.latest_opaque.0 != head.name {
            self.latest_opaque = (head.name, Known::about(head.name));
        }
        let (known, first_name) = (self.latest_opaque.1, self.header.len());
        self.ir[id].role = known.role;
        if known.is_function && !self.frame.is_in_function {
            self.begin_outermost_function(id, &head);
        }
        let op = OpenOp {
            id,
            head,
            known,
            first_name,
            recent_name: first_name,
            has_new_names: false,
            depth: 0,
            indices: None,
            body: Body::Certain,
            began: self.scope.mark(),
            may_declare: false,
        };
        if head.is_generic {
            return self.generic_start(op);
        }
        if !(head.name.contains('.') || self.frame.has_default_dialect || is_short_op_name(head.name)) {
            return Err(lacks_dialect(&head));
        }
        if known.lists_types && self.cursor.token == Token::Value && !self.at_boundary(&op, None) {
            self.operands_with_types()?;
        } else if head.name == "scf.for" {
            self.loop_header(&op)?;
        }
        self.custom_rest(op)
    }

    /// Reads on after a region.
    pub(super) fn resume(&mut self, op: OpenOp<'a>) -> Result {
        if !op.head.is_generic {
            return if op.head.name == "vector.mask" { self.mask_rest(op) } else { self.custom_rest(op) };
        }
        if self.cursor.eat(Token::Comma) {
            return self.open_region(op, &[]);
        }
        self.expect(Token::CloseParen, "`)` after the regions")?;
        self.generic_end(op)
    }

    fn generic_start(&mut self, op: OpenOp<'a>) -> Result {
        self.expect(Token::OpenParen, "`(` and the operands")?;
        self.list_until(Token::CloseParen, |this| this.header_value(Role::Operand))?;
        if self.cursor.token == Token::OpenBracket {
            self.bracketed(Self::successor)?;
        }
        let properties = self.cursor.start();
        self.skip_angled()?;
        self.ir[op.id].role =
            self.ir[op.id].role.with_attributes(&self.text[properties..self.cursor.start()]);
        if self.cursor.eat(Token::OpenParen) { self.open_region(op, &[]) } else { self.generic_end(op) }
    }

    fn generic_end(&mut self, op: OpenOp<'a>) -> Result {
        let annotations = self.skip_dictionary()?;
        let read = &mut self.ir[op.id];
        (read.role, read.annotated) = (read.role.with_attributes(annotations), !annotations.is_empty());
        let mut operands = op.first_name..;
        let mut results = SmallVec::<[Type; 2]>::new();
        let start = self.signature(
            |this, ty| {
                if let Some(name) = operands.next().and_then(|at| this.header.get_mut(at)) {
                    name.mention.ty = Some(ty);
                }
            },
            |_, ty| results.push(ty),
        )?;
        self.require_type_count(start, operands.start - op.first_name, self.header.len() - op.first_name)?;
        self.end_typed(op, &results, annotations)
    }

    /// Ends an op whose result types are known.
    pub(super) fn end_typed(&mut self, op: OpenOp<'a>, results: &[Type], annotations: &str) -> Result {
        require_result_count(&op.head, results.len())?;
        for (value, &ty) in self.ir[op.id].results.iter().zip(results) {
            self.ir[value].ty = Some(ty);
        }
        let location = self.skip_location()?;
        if op.head.name == "vector.mask" {
            self.merge_mask(&op, results, annotations);
        }
        self.end_opaque(op, location)
    }

    /// Skips `{...}` if it is there, and returns what it holds.
    pub(super) fn skip_dictionary(&mut self) -> Result<&'a str> {
        if self.cursor.token != Token::OpenBrace {
            return Ok("");
        }
        let start = self.cursor.start();
        self.skip_group()?;
        Ok(self.text[start + 1..self.cursor.passed - 1].trim_matches(' '))
    }

    pub(super) fn header_value(&mut self, role: Role) -> Result {
        let mention = self.mention()?;
        self.header.push(HeaderName { mention, role });
        Ok(())
    }

    /// Reads `%a, %b : type, type`.
    fn operands_with_types(&mut self) -> Result {
        let first = self.header.len();
        self.header_value(Role::Operand)?;
        while self.cursor.eat(Token::Comma) {
            self.header_value(Role::Operand)?;
        }
        for at in first..self.header.len() {
            self.expect(if at == first { Token::Colon } else { Token::Comma }, "a type for each operand")?;
            self.header[at].mention.ty = Some(self.ty()?);
        }
        Ok(())
    }

    /// Reads syntax that we do not know, up to a region or to where the next op seems to start.
    fn custom_rest(&mut self, mut op: OpenOp<'a>) -> Result {
        loop {
            if op.depth == 0 && self.at_boundary(&op, None) {
                return self.end_custom(op, None);
            }
            match self.cursor.token {
                Token::Value => op.has_new_names |= !self.header_name(&op)?.is_operand(),
                Token::Label => self.successor()?,
                Token::OpenBrace => match self.region_at_brace(&op) {
                    Some(body) => return self.custom_region(OpenOp { body, ..op }),
                    None => {
                        self.ir[op.id].annotated |= op.depth == 0;
                        self.open_bracket(&mut op)
                    }
                },
                Token::OpenParen | Token::OpenBracket => self.open_bracket(&mut op),
                Token::Word if op.depth == 0 && self.cursor.slice() == "loc" => {
                    let location = Some(self.skip_location()?);
                    if self.at_boundary(&op, location) {
                        return self.end_custom(op, location);
                    }
                }
                Token::Word if takes_parameters(self.cursor.slice()) => {
                    self.cursor.bump();
                    if self.text[self.cursor.passed..].starts_with("<%") {
                        // Only this name tells the word from a type, so it cannot start the next op.
                        self.cursor.bump();
                        if self.cursor.token == Token::Value {
                            op.has_new_names |= !self.header_name(&op)?.is_operand();
                        }
                    } else if self.cursor.start() == self.cursor.passed {
                        self.skip_angled()?;
                    }
                }
                Token::End | Token::Invalid => return Err(self.expected("a closing bracket")),
                token => {
                    match token {
                        Token::CloseParen | Token::CloseBracket | Token::CloseBrace => {
                            op.depth =
                                op.depth.checked_sub(1).ok_or_else(|| self.expected("an operation"))?;
                            op.indices = op.indices.filter(|indices| indices.depth < op.depth);
                        }
                        Token::Symbol | Token::Arrow => op.may_declare = op.known.has_own_dialect,
                        _ => {}
                    }
                    self.cursor.bump();
                }
            }
        }
    }

    fn open_bracket(&mut self, op: &mut OpenOp) {
        if self.cursor.token != Token::OpenParen {
            op.indices.get_or_insert(Indices { depth: op.depth, first_name: self.header.len() });
        }
        op.depth += 1;
        self.cursor.bump();
    }

    /// Whether the token, which is in none of the brackets of `op`, starts what comes after `op`.
    #[inline]
    fn at_boundary(&self, op: &OpenOp, location: Option<usize>) -> bool {
        // In `affine.for %i = max ...`, `max` is no op.
        let is_counter = || {
            self.awaits_counter(op)
                && location.is_none()
                && boundary::op_after_results(self.cursor.clone())
                    .is_some_and(|it| !boundary::is_sure_name(&it))
        };
        boundary::is_boundary(&self.cursor, &SoFar { reader: self, op, location }) && !is_counter()
    }

    fn awaits_counter(&self, op: &OpenOp) -> bool {
        op.known.assigns_arguments && self.ir[op.id].regions.is_empty()
    }

    /// If the `{` at the cursor opens a region: how far the header said so.
    fn region_at_brace(&self, op: &OpenOp) -> Option<Body> {
        let keyword = if self.cursor.previous == Token::Word { self.cursor.previous_slice() } else { "" };
        let lacks_body = op.known.has_body && self.ir[op.id].regions.is_empty();
        let body = match keyword {
            "attributes" => return None,
            _ if op.depth > 0 => Body::Possible,
            _ if lacks_body && !op.known.has_own_dialect => Body::Certain,
            "default" if op.known.traits.runs_once => Body::Certain,
            "else" | "do" => Body::Awaited,
            _ if lacks_body || op.has_new_names => Body::Awaited,
            _ => Body::Possible,
        };
        boundary::is_region(self.cursor.next(), body).then_some(body)
    }

    fn header_name(&mut self, op: &OpenOp) -> Result<Role> {
        let is_assigned = self.cursor.previous == Token::Equal && !op.may_declare;
        let is_introduced = op.known.may_shadow
            && (self.cursor.previous == Token::Arrow || self.cursor.previous_slice() == "as");
        self.source.ops[op.id.index()].has_subscripts |= op.depth > 0 && op.known.may_have_subscripts;
        let mut mention = self.mention()?;
        if let Some(indices) = op.indices.filter(|_| op.known.may_have_subscripts && !op.known.is_foreign) {
            // MLIR reads `[%p#1, %p]` as the same value twice.
            let mut before = self.header[indices.first_name..].iter().take(limits::ITERATORS.most as usize);
            let first = before.find(|name| name.mention.name == mention.name && mention.member == 0);
            mention.member = first.map_or(mention.member, |name| name.mention.member);
        }
        if op.known.assigns_arguments {
            self.skip_location()?;
        }
        let (assigns, is_typed) = (self.cursor.token == Token::Equal, self.cursor.token == Token::Colon);
        let role = if op.known.is_function && is_typed && op.depth > 0 {
            self.cursor.bump();
            let at_type = self.cursor.clone();
            match self.ty() {
                Ok(ty) => mention.ty = Some(ty),
                Err(failure) if failure.is_syntax() && op.known.has_own_dialect => self.cursor = at_type,
                Err(failure) => return Err(failure),
            }
            Role::Argument
        } else if op.known.assigns_arguments {
            if assigns { Role::Argument } else { Role::Operand }
        } else if is_assigned || mention.member > 0 {
            Role::Operand
        } else if self.scope.is_defined(mention.name) {
            let may_shadow = op.known.may_shadow && op.indices.is_none();
            if assigns || may_shadow && (is_introduced || is_typed && op.depth > 0) {
                Role::Binder
            } else if may_shadow {
                Role::Suspect
            } else {
                Role::Operand
            }
        } else {
            mention.may_dangle = assigns || op.may_declare;
            Role::Undecided
        };
        self.header.push(HeaderName { mention, role });
        Ok(role)
    }

    /// Opens a region, whose arguments are the header's new names unless its first block has a label.
    fn custom_region(&mut self, mut op: OpenOp<'a>) -> Result {
        let (mut arguments, mut suspects) = (Vec::new(), Vec::new());
        if self.cursor.next().token != Token::Label {
            // An unknown loop may name the arguments of its condition and its body once.
            let shares = !op.has_new_names && !op.known.traits.captures && self.ir[op.id].regions.len() == 1;
            let mut seen = FxHashSet::default();
            for name in &mut self.header[if shares { op.first_name } else { op.recent_name }..] {
                if !name.role.is_operand() && (op.known.is_isolated || seen.insert(name.mention.name)) {
                    if name.role == Role::Undecided {
                        self.scope.doubt(name.mention);
                    }
                    arguments.push(name.mention);
                }
                match name.role {
                    Role::Undecided => name.role = Role::Argument,
                    Role::Suspect | Role::Binder => suspects.push(*name),
                    _ => {}
                }
            }
        }
        (op.recent_name, op.has_new_names) = (self.header.len(), false);
        self.open_region(op, &arguments)?;
        // An op that declares some arguments declares them all.
        suspects.retain(|name| arguments.is_empty() || name.role == Role::Binder);
        suspects.iter().for_each(|name| self.suspect_of_shadowing(&name.mention));
        Ok(())
    }

    /// Ends an op in unknown syntax, and notes what that reading rests on.
    fn end_custom(&mut self, op: OpenOp, location: Option<usize>) -> Result {
        let tail = match location {
            None if self.awaits_counter(&op) => Tail::Unfinished,
            _ => SoFar { reader: self, op: &op, location }.tail(),
        };
        let text = &mut self.source.ops[op.id.index()];
        (text.tail, text.follower) = (tail, self.cursor.start() as u32);
        self.end_opaque(op, location.unwrap_or(self.cursor.passed))
    }

    fn end_opaque(&mut self, op: OpenOp, location: usize) -> Result {
        for at in op.first_name..self.header.len() {
            let HeaderName { mention, role } = self.header[at];
            if role != Role::Argument {
                self.add_operand(op.id, mention)?;
            }
        }
        self.header.truncate(op.first_name);
        self.end_op(&op.head, op.id, location)
    }
}

/// What has been read of an op in unknown syntax.
struct SoFar<'r, 'a> {
    reader: &'r Reader<'a>,
    op: &'r OpenOp<'r>,
    location: Option<usize>,
}

impl Preceding for SoFar<'_, '_> {
    fn tail(&self) -> Tail {
        self.location.map_or_else(|| Tail::before(&self.reader.cursor), |_| Tail::Location)
    }

    fn indentation(&self) -> Option<usize> {
        let has_default_dialect =
            self.reader.frame.op.as_ref().is_some_and(|outer| outer.known.has_own_dialect);
        has_default_dialect.then(|| boundary::indentation(self.reader.text, self.op.head.start).len())
    }

    fn is_at_top(&self) -> bool {
        self.reader.outer.is_empty()
    }
}

#[cold]
fn lacks_dialect(head: &Head) -> Failure {
    let name = head.name;
    let message = if name == "func" {
        "this is the syntax of an older MLIR; `func` is now `func.func`".to_owned()
    } else {
        format!("{name} is no op of builtin or func, so it needs the name of its dialect")
    };
    Failure::syntax(head.name_extent.range(), message)
}

/// An op names all of its results or none.
pub fn require_result_count(head: &Head, count: usize) -> Result {
    if head.result_count == 0 || head.result_count == count {
        return Ok(());
    }
    let message = format!("{} has {count} results here, but {} are named", head.name, head.result_count);
    Err(Failure::syntax(head.start..head.name_extent.range().end, message))
}

/// Whether `word<...>` is a builtin type or attribute, in which no value can stand.
fn takes_parameters(word: &str) -> bool {
    matches!(word, "vector" | "memref" | "tensor" | "complex" | "tuple" | "dense" | "sparse" | "array")
        || matches!(word, "dense_resource" | "affine_map" | "affine_set")
}
