// Bad calls, SPIR-V and threads.

#undef NDEBUG
#include <assert.h>
#include <lanefold.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define TEXT(text) ((LanefoldString)LANEFOLD_STRING(text))

static LanefoldCanonicalizer *canonicalizer;

// Frees the error, and returns its other fields.
static LanefoldError refused(LanefoldError *error, LanefoldCause cause, const char *words) {
  if (!error || error->cause != cause || !strstr(error->message, words)) {
    fprintf(stderr, "expected `%s`, but got `%s`\n", words, error ? error->message : "success");
    abort();
  }
  LanefoldError fields = *error;
  lanefold_error_free(error);
  return fields;
}

static void misused(LanefoldError *error, const char *words) { refused(error, LanefoldCause_Misuse, words); }

static void null_pointers_are_errors(void) {
  LanefoldOutput *output = NULL;
  LanefoldEdits *edits = NULL;
  LanefoldMirror *mirror = lanefold_mirror_new();
  uint32_t handle;
  misused(lanefold_canonicalizer_new(NULL, 0, NULL), "null");
  misused(lanefold_canonicalizer_new(NULL, 1, &canonicalizer), "`options` is null");
  misused(lanefold_canonicalize_text(NULL, "", 0, 0, &output), "`canonicalizer` is null");
  misused(lanefold_canonicalize_text(canonicalizer, NULL, 1, 0, &output), "`text` is null");
  misused(lanefold_canonicalize_text(canonicalizer, "", SIZE_MAX, 0, &output), "cannot have");
  misused(lanefold_canonicalize_spirv(canonicalizer, "", 0, 0, NULL), "`output` is null");
  misused(lanefold_mirror_add_type(NULL, TEXT("f32"), &handle), "`mirror` is null");
  misused(lanefold_mirror_add_type(mirror, TEXT("f32"), NULL), "null");
  misused(lanefold_mirror_add_kind(mirror, NULL, &handle), "`kind` is null");
  misused(lanefold_mirror_run(mirror, NULL, 0, &edits), "`canonicalizer` is null");
  assert(!output && !edits);
  lanefold_mirror_free(mirror);
  lanefold_error_free(NULL);
  lanefold_output_free(NULL);
  lanefold_edits_free(NULL);
  lanefold_mirror_free(NULL);
  lanefold_canonicalizer_free(NULL);
}

static void options_are_those_that_are_listed(void) {
  LanefoldCanonicalizer *other;
  LanefoldOption option = {LANEFOLD_STRING("target"), LANEFOLD_STRING("z80")};
  misused(lanefold_canonicalizer_new(&option, 1, &other), "the targets are generic, llvm");
  size_t count = 0;
  for (LanefoldOptionInfo info; (info = lanefold_option_info(count)).name.size > 0; ++count) {
    assert(!lanefold_canonicalizer_new(&(LanefoldOption){info.name, info.default_value}, 1, &other));
    lanefold_canonicalizer_free(other);
  }
  assert(count > 0 && lanefold_rule_info(0).name.size > 0 && lanefold_rule_info(SIZE_MAX).name.size == 0);
}

static void bad_handles_are_errors(void) {
  LanefoldMirror *mirror = lanefold_mirror_new();
  LanefoldEdits *edits;
  LanefoldString text;
  uint32_t type, kind, op, value, block, wrong = 7, later = LANEFOLD_NONE;
  assert(!lanefold_mirror_add_type(mirror, TEXT("f32"), &type));
  LanefoldKindInfo info = {LANEFOLD_STRING("acme.op"), wrong, LANEFOLD_NONE};
  misused(lanefold_mirror_add_kind(mirror, &info, &kind), "no dictionary 7");
  misused(lanefold_mirror_type_text(mirror, 7, &text), "no type 7");
  info.properties = LANEFOLD_NONE;
  assert(!lanefold_mirror_add_kind(mirror, &info, &kind) && !lanefold_mirror_reserve(mirror, SIZE_MAX));
  misused(lanefold_mirror_add_op(mirror, 7, kind, &later, 1, &type, 1, false, &op, &value), "no block 7");
  misused(lanefold_mirror_add_op(mirror, 0, 7, &later, 1, &type, 1, false, &op, &value), "no kind 7");
  misused(lanefold_mirror_add_op(mirror, 0, kind, &wrong, 1, &type, 1, false, &op, &value), "no value 7");
  misused(lanefold_mirror_add_op(mirror, 0, kind, &later, 1, &wrong, 1, false, &op, &value), "no type 7");
  misused(lanefold_mirror_add_region(mirror, 7, 0), "no op 7");
  assert(!lanefold_mirror_add_op(mirror, 0, kind, &later, 1, &type, 1, false, &op, &value));
  assert(op == 0 && value == 0);
  misused(lanefold_mirror_set_operand(mirror, op, 0, 7), "no value 7");
  misused(lanefold_mirror_add_region(mirror, op, LANEFOLD_REGION_ISOLATED | LANEFOLD_REGION_OPEN), "flags");
  misused(lanefold_mirror_add_block(mirror, op, 0, NULL, 0, &block, &value), "no region 0");
  misused(lanefold_mirror_set_successors(mirror, 0, &wrong, 1), "no block 7");
  misused(lanefold_mirror_run(mirror, canonicalizer, 0, &edits), "not been set");
  lanefold_mirror_free(mirror);
}

static void errors_have_places(void) {
  LanefoldOutput *output;
  LanefoldError error = refused(lanefold_canonicalize_text(canonicalizer, "a.b\n//\xFF", 7, 0, &output),
                                LanefoldCause_Input, "UTF-8");
  assert(error.line == 2 && error.column == 3 && error.offset == 6);

  uint32_t module[] = {0x07230203, 0x00010000, 0, 1, 0, 0x00020011, 1, 0x00020011, 5, 0x0003000E, 0, 1};
  assert(!lanefold_canonicalize_spirv(canonicalizer, module, sizeof module, 0, &output));
  assert(output->size == sizeof module && memcmp(output->data, module, sizeof module) == 0);
  lanefold_output_free(output);
  error = refused(lanefold_canonicalize_spirv(canonicalizer, module, sizeof module - 4, 0, &output),
                  LanefoldCause_Input, "word 9");
  assert(error.line == 0 && error.offset == 36);
}

static void *fold_many(void *threads) {
  enum { OPS = 2000 };
  char *text = malloc(OPS * 100), *end = text;
  end += sprintf(end, "func.func @f(%%v0: vector<2xf32>) -> vector<2xf32> {\n");
  for (int op = 0; op < OPS; ++op)
    end += sprintf(end, "%%v%d = vector.shuffle %%v%d, %%v0 [1, 0] : vector<2xf32>, vector<2xf32>\n", op + 1,
                   op);
  end += sprintf(end, "return %%v%d : vector<2xf32> }", OPS);
  LanefoldOutput *output;
  assert(!lanefold_canonicalize_text(canonicalizer, text, (size_t)(end - text), *(size_t *)threads, &output));
  assert(output->report.moves_before == OPS && strstr(output->data, "return %v0 "));
  lanefold_output_free(output);
  free(text);
  return NULL;
}

static void threads_share_a_canonicalizer(void) {
  size_t counts[] = {0, 0, 1, 2};
  pthread_t threads[4];
  for (int at = 0; at < 4; ++at)
    assert(pthread_create(&threads[at], NULL, fold_many, &counts[at]) == 0);
  for (int at = 0; at < 4; ++at)
    assert(pthread_join(threads[at], NULL) == 0);
}

int main(void) {
  assert(!lanefold_canonicalizer_new(NULL, 0, &canonicalizer));
  null_pointers_are_errors();
  options_are_those_that_are_listed();
  bad_handles_are_errors();
  errors_have_places();
  threads_share_a_canonicalizer();
  lanefold_canonicalizer_free(canonicalizer);
  return 0;
}
