// Describes a function op by op, as a compiler would its own IR, and prints the edits that canonicalize it.

#include <lanefold.h>
#include <stdio.h>
#include <stdlib.h>

static LanefoldMirror *mirror;

static void must(LanefoldError *error) {
  if (error) {
    fprintf(stderr, "%s\n", error->message);
    exit(1);
  }
}

static LanefoldType add_type(const char *text) {
  LanefoldType type;
  must(lanefold_mirror_add_type(mirror, (LanefoldString)LANEFOLD_STRING(text), &type));
  return type;
}

// A compiler would keep the handle for its other ops of this kind.
static LanefoldKind add_kind(const char *name, const char *properties) {
  LanefoldKindInfo info = {LANEFOLD_STRING(name), LANEFOLD_NONE, LANEFOLD_NONE};
  must(lanefold_mirror_add_dictionary(mirror, (LanefoldString)LANEFOLD_STRING(properties), &info.properties));
  LanefoldKind kind;
  must(lanefold_mirror_add_kind(mirror, &info, &kind));
  return kind;
}

static void print_edit(const LanefoldEdit *edit) {
  LanefoldKindInfo kind;
  LanefoldString properties = LANEFOLD_STRING("{}");
  switch (edit->tag) {
  case LanefoldEdit_AddOp:
    must(lanefold_mirror_kind(mirror, edit->add_op.kind, &kind));
    if (kind.properties != LANEFOLD_NONE)
      must(lanefold_mirror_dictionary_text(mirror, kind.properties, &properties));
    printf("add %.*s %.*s of", (int)kind.name.size, kind.name.data, (int)properties.size, properties.data);
    for (size_t index = 0; index < edit->add_op.operand_count; ++index)
      printf(" value %u", edit->add_op.operands[index]);
    printf("\n");
    break;
  case LanefoldEdit_SetOperand:
    printf("set operand %zu of op %u to value %u\n", edit->set_operand.index, edit->set_operand.op,
           edit->set_operand.value);
    break;
  case LanefoldEdit_Erase:
    for (size_t index = 0; index < edit->erase.op_count; ++index)
      printf("erase op %u\n", edit->erase.ops[index]);
    break;
  default:
    printf("change a block or a region\n");
  }
}

int main(void) {
  mirror = lanefold_mirror_new();
  LanefoldType lane = add_type("f32"), pair = add_type("vector<2xf32>");
  LanefoldKind function = add_kind("func.func", "{sym_name = \"first\"}");
  LanefoldKind swap = add_kind("vector.shuffle", "{mask = array<i64: 1, 0>}");
  LanefoldKind second = add_kind("vector.extract", "{static_position = array<i64: 1>}");
  LanefoldKind ret = add_kind("func.return", "{}");

  LanefoldOp op;
  LanefoldBlock body;
  LanefoldValue none, argument, swapped, result;
  must(lanefold_mirror_add_op(mirror, LANEFOLD_TOP_BLOCK, function, NULL, 0, NULL, 0, false, &op, &none));
  must(lanefold_mirror_add_region(mirror, op, LANEFOLD_REGION_ISOLATED | LANEFOLD_REGION_ORDERED));
  must(lanefold_mirror_add_block(mirror, op, 0, &pair, 1, &body, &argument));
  must(lanefold_mirror_add_op(mirror, body, swap, (LanefoldValue[]){argument, argument}, 2, &pair, 1, true,
                              &op, &swapped));
  must(lanefold_mirror_add_op(mirror, body, second, &swapped, 1, &lane, 1, true, &op, &result));
  must(lanefold_mirror_add_op(mirror, body, ret, &result, 1, NULL, 0, false, &op, &none));

  LanefoldCanonicalizer *canonicalizer;
  LanefoldEdits *edits;
  must(lanefold_canonicalizer_new(NULL, 0, &canonicalizer));
  must(lanefold_mirror_run(mirror, canonicalizer, 0, &edits));
  for (size_t index = 0; index < edits->count; ++index)
    print_edit(&edits->items[index]);
  // CHECK: add vector.extract {static_position = array<i64: 0>} of value 0
  // CHECK-NEXT: set operand 0 of op 3 to value 3
  // CHECK-NEXT: erase op 2
  // CHECK-NEXT: erase op 1

  lanefold_edits_free(edits);
  lanefold_canonicalizer_free(canonicalizer);
  lanefold_mirror_free(mirror);
  return 0;
}
