// The C interface of lanefold. cbindgen makes this file from bindings/c/src.
//
// A function that can fail returns NULL, or an error for `lanefold_error_free`. Then it has written nothing.
// A null pointer is an error, except for an array of no items. Other pointers must be valid, and no call keeps them.
// Any object may be used from several threads at once, until it is freed.
//
// `threads` is the most that a run may use: 0 for one on each core, and 1 to start none.

#ifndef LANEFOLD_H
#define LANEFOLD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// A C string as a `LanefoldString`, in an initializer. It evaluates `text` twice.
#define LANEFOLD_STRING(text) {(text), strlen(text)}

// No handle. As an operand, it stands for a value that is defined later.
#define LANEFOLD_NONE 4294967295

// The block of the outermost ops, which a mirror has from the start.
#define LANEFOLD_TOP_BLOCK 0

// A flag of a region: it may not use values from above.
#define LANEFOLD_REGION_ISOLATED 1

// A flag of a region: it may use values from above. With neither flag, it gets no such use unless it has one.
#define LANEFOLD_REGION_OPEN 2

// A flag of a region: definitions must come before their uses, as they need not in a graph region.
#define LANEFOLD_REGION_ORDERED 4

// Whose fault an error is.
typedef enum LanefoldCause {
  // The call makes no sense: a null pointer, a bad handle or a bad option.
  LanefoldCause_Misuse,
  // The input is not valid.
  LanefoldCause_Input,
  // The input is beyond one of the stated limits.
  LanefoldCause_Limit,
  // A fault of lanefold's own.
  LanefoldCause_Bug,
} LanefoldCause;

// A set of options. It remembers prices and recipes from run to run, so keep one.
typedef struct LanefoldCanonicalizer LanefoldCanonicalizer;

// A copy of a compiler's ops, in MLIR's generic terms. Its types, dictionaries and kinds last from run to run.
//
// Each sort of handle is numbered from 0 in the order of making, without gaps. A call that fails changes nothing.
typedef struct LanefoldMirror LanefoldMirror;

// UTF-8 that need not end in a zero.
typedef struct LanefoldString {
  // Its first byte.
  const char *data;
  // The number of its bytes.
  size_t size;
} LanefoldString;

// An option that there is. Its strings last as long as the process.
typedef struct LanefoldOptionInfo {
  // Its name, which is empty beyond the last option.
  struct LanefoldString name;
  // What it does, in one line.
  struct LanefoldString summary;
  // The value that changes nothing.
  struct LanefoldString default_value;
  // Whether it takes a list.
  bool is_list;
} LanefoldOptionInfo;

// An op.
typedef uint32_t LanefoldOp;

// Why a call failed, and where.
typedef struct LanefoldError {
  // Whose fault it is.
  enum LanefoldCause cause;
  // What is wrong, in UTF-8 and ending in a zero.
  const char *message;
  // The line of the text at fault, from 1. It is 0 if no text is at fault.
  size_t line;
  // The character of that line, from 1.
  size_t column;
  // The byte of the text or of the SPIR-V module, from 0. It is `SIZE_MAX` if there is none.
  size_t offset;
  // The op of a mirror that is at fault, or `LANEFOLD_NONE`.
  LanefoldOp op;
} LanefoldError;

// An option, as the command has it in `--name=value`.
typedef struct LanefoldOption {
  // Such as `target`.
  struct LanefoldString name;
  // Such as `llvm`. A switch takes `true` or `false`, and a list has commas.
  struct LanefoldString value;
} LanefoldOption;

// A rule that led to a change.
typedef struct LanefoldFired {
  // Its name.
  struct LanefoldString rule;
  // How often.
  size_t times;
} LanefoldFired;

// What a run did.
typedef struct LanefoldReport {
  // The ops of the input.
  size_t ops_before;
  // The ops of the output.
  size_t ops_after;
  // Those of the input that only move lanes.
  size_t moves_before;
  // Those of the output that only move lanes.
  size_t moves_after;
  // How often a search stopped at its step budget. The output is right all the same.
  size_t budgets_reached;
  // The rules that led to a change, in the order of their names.
  const struct LanefoldFired *fired;
  // Their number.
  size_t fired_count;
} LanefoldReport;

// The result of a run on text or SPIR-V.
typedef struct LanefoldOutput {
  // The module, followed by a zero.
  const char *data;
  // The number of its bytes, without that zero.
  size_t size;
  // What the run did.
  struct LanefoldReport report;
} LanefoldOutput;

// A block.
typedef uint32_t LanefoldBlock;

// A kind of op.
typedef uint32_t LanefoldKind;

// A result or a block argument. Those of one op or block are consecutive.
typedef uint32_t LanefoldValue;

// A type.
typedef uint32_t LanefoldType;

// One change to the compiler's IR. What it makes takes the next free handles.
typedef enum LanefoldEdit_Tag {
  // Makes an op, with results and empty regions.
  LanefoldEdit_AddOp,
  // Makes a block, with arguments, at the end of a region.
  LanefoldEdit_AddBlock,
  // Replaces an operand.
  LanefoldEdit_SetOperand,
  // Removes ops, with all that they hold. Removals come last. Only ops that go too may still use their results.
  LanefoldEdit_Erase,
  // Gives a block of the input one more argument, after those that it has.
  LanefoldEdit_AddArgument,
  // Moves an op, with all that it holds.
  LanefoldEdit_MoveOp,
  // Moves the blocks of each region of an op to the same region of a new one, which stands in for it.
  LanefoldEdit_MoveRegions,
  // Removes a block argument that has no uses left.
  LanefoldEdit_EraseArgument,
  // Removes a block that has no ops and no uses left.
  LanefoldEdit_EraseBlock,
} LanefoldEdit_Tag;

typedef struct LanefoldEdit_AddOp_Body {
  // The block that it goes in.
  LanefoldBlock block;
  // The op that it follows. With `LANEFOLD_NONE`, it goes first.
  LanefoldOp after;
  // What it is.
  LanefoldKind kind;
  // The op of the input whose location it takes.
  LanefoldOp like;
  // Its operands. A later edit sets those that are `LANEFOLD_NONE`.
  const LanefoldValue *operands;
  // Their number.
  size_t operand_count;
  // The types of its results.
  const LanefoldType *results;
  // Their number.
  size_t result_count;
  // The blocks that it can branch to.
  const LanefoldBlock *successors;
  // Their number.
  size_t successor_count;
  // The number of its regions.
  size_t region_count;
} LanefoldEdit_AddOp_Body;

typedef struct LanefoldEdit_AddBlock_Body {
  // The op that has the region.
  LanefoldOp op;
  // The number of the region.
  size_t region;
  // The types of its arguments.
  const LanefoldType *arguments;
  // For each argument, the value of the input whose location it takes.
  const LanefoldValue *like;
  // Their number.
  size_t argument_count;
} LanefoldEdit_AddBlock_Body;

typedef struct LanefoldEdit_SetOperand_Body {
  // The op that has it.
  LanefoldOp op;
  // Its number.
  size_t index;
  // Its new value.
  LanefoldValue value;
} LanefoldEdit_SetOperand_Body;

typedef struct LanefoldEdit_Erase_Body {
  // The ops.
  const LanefoldOp *ops;
  // Their number.
  size_t op_count;
} LanefoldEdit_Erase_Body;

typedef struct LanefoldEdit_AddArgument_Body {
  // The block.
  LanefoldBlock block;
  // The type of the argument.
  LanefoldType ty;
  // The value of the input whose location it takes.
  LanefoldValue like;
} LanefoldEdit_AddArgument_Body;

typedef struct LanefoldEdit_MoveOp_Body {
  // The op.
  LanefoldOp op;
  // The block that it goes in.
  LanefoldBlock block;
  // The op that it follows. With `LANEFOLD_NONE`, it goes first.
  LanefoldOp after;
} LanefoldEdit_MoveOp_Body;

typedef struct LanefoldEdit_MoveRegions_Body {
  // The op that has them.
  LanefoldOp from;
  // The op that gets them.
  LanefoldOp to;
} LanefoldEdit_MoveRegions_Body;

typedef struct LanefoldEdit_EraseArgument_Body {
  // The argument.
  LanefoldValue value;
} LanefoldEdit_EraseArgument_Body;

typedef struct LanefoldEdit_EraseBlock_Body {
  // The block.
  LanefoldBlock block;
} LanefoldEdit_EraseBlock_Body;

typedef struct LanefoldEdit {
  LanefoldEdit_Tag tag;
  union {
    LanefoldEdit_AddOp_Body add_op;
    LanefoldEdit_AddBlock_Body add_block;
    LanefoldEdit_SetOperand_Body set_operand;
    LanefoldEdit_Erase_Body erase;
    LanefoldEdit_AddArgument_Body add_argument;
    LanefoldEdit_MoveOp_Body move_op;
    LanefoldEdit_MoveRegions_Body move_regions;
    LanefoldEdit_EraseArgument_Body erase_argument;
    LanefoldEdit_EraseBlock_Body erase_block;
  };
} LanefoldEdit;

// The result of a run on a mirror.
typedef struct LanefoldEdits {
  // The edits, in the order in which to make them. The IR is valid again after the last.
  const struct LanefoldEdit *items;
  // Their number.
  size_t count;
  // What the run did.
  struct LanefoldReport report;
} LanefoldEdits;

// A dictionary of attributes.
typedef uint32_t LanefoldDictionary;

// The name and attributes of an op.
typedef struct LanefoldKindInfo {
  // Its full name, such as `vector.shuffle`.
  struct LanefoldString name;
  // Its inherent attributes, as in `<{...}>`, or `LANEFOLD_NONE`. Those that are left out have their defaults.
  LanefoldDictionary properties;
  // Its discardable attributes, or `LANEFOLD_NONE`. An op that has any is not merged or looked through.
  LanefoldDictionary attributes;
} LanefoldKindInfo;

// A rule. Its strings last as long as the process.
typedef struct LanefoldRuleInfo {
  // Its name, which is empty beyond the last rule.
  struct LanefoldString name;
  // What it does, in one line.
  struct LanefoldString summary;
} LanefoldRuleInfo;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of the library, such as `0.1.0`.
const char *lanefold_version(void);

// The option of this number, from 0.
struct LanefoldOptionInfo lanefold_option_info(size_t index);

// Makes a canonicalizer with these options, for `lanefold_canonicalizer_free`.
struct LanefoldError *lanefold_canonicalizer_new(const struct LanefoldOption *options,
                                                 size_t option_count,
                                                 struct LanefoldCanonicalizer **canonicalizer);

// Frees a canonicalizer. Null is allowed.
void lanefold_canonicalizer_free(struct LanefoldCanonicalizer *canonicalizer);

// Canonicalizes MLIR text. The output is for `lanefold_output_free`.
struct LanefoldError *lanefold_canonicalize_text(const struct LanefoldCanonicalizer *canonicalizer,
                                                 const char *text,
                                                 size_t size,
                                                 size_t threads,
                                                 struct LanefoldOutput **output);

// Canonicalizes a binary SPIR-V module of `size` bytes. The output is for `lanefold_output_free`.
struct LanefoldError *lanefold_canonicalize_spirv(const struct LanefoldCanonicalizer *canonicalizer,
                                                  const void *bytes,
                                                  size_t size,
                                                  size_t threads,
                                                  struct LanefoldOutput **output);

// Frees an output. Null is allowed.
void lanefold_output_free(struct LanefoldOutput *output);

// Canonicalizes the ops of a mirror, and then forgets them, also if they are refused. The edits are for
// `lanefold_edits_free`.
struct LanefoldError *lanefold_mirror_run(struct LanefoldMirror *mirror,
                                          const struct LanefoldCanonicalizer *canonicalizer,
                                          size_t threads,
                                          struct LanefoldEdits **edits);

// Frees the edits of a run. Null is allowed.
void lanefold_edits_free(struct LanefoldEdits *edits);

// Frees an error. Null is allowed.
void lanefold_error_free(struct LanefoldError *error);

// Makes an empty mirror, for `lanefold_mirror_free`.
struct LanefoldMirror *lanefold_mirror_new(void);

// Frees a mirror. Null is allowed.
void lanefold_mirror_free(struct LanefoldMirror *mirror);

// Forgets all ops, blocks and values, as a run does.
struct LanefoldError *lanefold_mirror_clear(struct LanefoldMirror *mirror);

// About the memory that its dictionaries and kinds take. To give it back, go on with a new mirror.
struct LanefoldError *lanefold_mirror_table_bytes(const struct LanefoldMirror *mirror, size_t *bytes);

// Adds a type by its text, without aliases. Equal types get one handle.
struct LanefoldError *lanefold_mirror_add_type(struct LanefoldMirror *mirror,
                                               struct LanefoldString text,
                                               LanefoldType *handle);

// Adds a dictionary by its text, with braces and without aliases. Equal texts get one handle.
struct LanefoldError *lanefold_mirror_add_dictionary(struct LanefoldMirror *mirror,
                                                     struct LanefoldString text,
                                                     LanefoldDictionary *handle);

// Whether the dictionaries of an op of this name and these results matter. If not, `{}` will do for them, which
// spares the printing of weights and debug information. Those of an op that may declare a data layout always matter.
struct LanefoldError *lanefold_mirror_reads_dictionaries(const struct LanefoldMirror *mirror,
                                                         struct LanefoldString name,
                                                         const LanefoldType *results,
                                                         size_t result_count,
                                                         bool *reads);

// Adds a kind of op. Each call makes a new one, and pure ops that are not modelled merge only within a kind.
struct LanefoldError *lanefold_mirror_add_kind(struct LanefoldMirror *mirror,
                                               const struct LanefoldKindInfo *kind,
                                               LanefoldKind *handle);

// The text of a type, which may be one that a run has added. It lasts as long as the mirror.
struct LanefoldError *lanefold_mirror_type_text(const struct LanefoldMirror *mirror,
                                                LanefoldType handle,
                                                struct LanefoldString *text);

// The text of a dictionary, which may be one that a run has added. It lasts as long as the mirror.
struct LanefoldError *lanefold_mirror_dictionary_text(const struct LanefoldMirror *mirror,
                                                      LanefoldDictionary handle,
                                                      struct LanefoldString *text);

// A kind, which may be one that a run has added. Its name lasts as long as the mirror.
struct LanefoldError *lanefold_mirror_kind(const struct LanefoldMirror *mirror,
                                           LanefoldKind handle,
                                           struct LanefoldKindInfo *kind);

// Makes room for about so many ops, which spares a large module the copying as it grows.
struct LanefoldError *lanefold_mirror_reserve(struct LanefoldMirror *mirror, size_t ops);

// Adds an op at the end of a block. The run checks its type rule.
//
// An op `is_pure` if it has no effect and is no terminator. Then it goes if it is unused, and merges with an
// equal one, though lanefold does not model it. That is not done for ops with regions.
struct LanefoldError *lanefold_mirror_add_op(struct LanefoldMirror *mirror,
                                             LanefoldBlock block,
                                             LanefoldKind kind,
                                             const LanefoldValue *operands,
                                             size_t operand_count,
                                             const LanefoldType *results,
                                             size_t result_count,
                                             bool is_pure,
                                             LanefoldOp *op,
                                             LanefoldValue *first_result);

// Gives an operand that was `LANEFOLD_NONE` its value.
struct LanefoldError *lanefold_mirror_set_operand(struct LanefoldMirror *mirror,
                                                  LanefoldOp op,
                                                  size_t index,
                                                  LanefoldValue value);

// Gives an op one more region, without blocks. `flags` are those of `LANEFOLD_REGION_*` that hold.
struct LanefoldError *lanefold_mirror_add_region(struct LanefoldMirror *mirror,
                                                 LanefoldOp op,
                                                 uint32_t flags);

// Adds a block at the end of the `region` of that number.
struct LanefoldError *lanefold_mirror_add_block(struct LanefoldMirror *mirror,
                                                LanefoldOp op,
                                                size_t region,
                                                const LanefoldType *arguments,
                                                size_t argument_count,
                                                LanefoldBlock *block,
                                                LanefoldValue *first_argument);

// Says which blocks the last op of `block` can branch to.
struct LanefoldError *lanefold_mirror_set_successors(struct LanefoldMirror *mirror,
                                                     LanefoldBlock block,
                                                     const LanefoldBlock *successors,
                                                     size_t successor_count);

// The rule of this number, from 0, among all that a report can name.
struct LanefoldRuleInfo lanefold_rule_info(size_t index);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* LANEFOLD_H */
