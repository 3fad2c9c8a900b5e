// Canonicalizes MLIR text, and shows an error with its place.

#include <lanefold.h>
#include <stdio.h>

static void fold(const LanefoldCanonicalizer *canonicalizer, const char *text) {
  LanefoldOutput *output;
  LanefoldError *error = lanefold_canonicalize_text(canonicalizer, text, strlen(text), 0, &output);
  if (error) {
    printf("%zu:%zu: %s\n", error->line, error->column, error->message);
    lanefold_error_free(error);
    return;
  }
  printf("%s// moves: %zu -> %zu\n", output->data, output->report.moves_before, output->report.moves_after);
  lanefold_output_free(output);
}

int main(void) {
  LanefoldOption options[] = {{LANEFOLD_STRING("target"), LANEFOLD_STRING("llvm")}};
  LanefoldCanonicalizer *canonicalizer;
  LanefoldError *error = lanefold_canonicalizer_new(options, 1, &canonicalizer);
  if (error) {
    fprintf(stderr, "%s\n", error->message);
    lanefold_error_free(error);
    return 1;
  }
  fold(canonicalizer, "func.func @first(%v: vector<2xf32>) -> f32 {\n"
                      "  %swapped = vector.shuffle %v, %v [1, 0] : vector<2xf32>, vector<2xf32>\n"
                      "  %lane = vector.extract %swapped[1] : f32 from vector<2xf32>\n"
                      "  return %lane : f32\n"
                      "}\n");
  // CHECK: %lane = vector.extract %v[0]
  // CHECK: moves: 2 -> 1
  fold(canonicalizer, "%x = vector.step : vector<4xf32>");
  // CHECK: 1:6: invalid vector.step
  lanefold_canonicalizer_free(canonicalizer);
  return 0;
}
