//! A compute shader around a few lines of assembly.

/// Each type has a `Private` variable, such as `%vec4_var`, to load inputs from and store results to.
pub const TYPES: [(&str, &str); 12] = [
    ("int", "OpTypeInt 32 1"),
    ("float", "OpTypeFloat 32"),
    ("ivec2", "OpTypeVector %int 2"),
    ("ivec3", "OpTypeVector %int 3"),
    ("ivec4", "OpTypeVector %int 4"),
    ("vec2", "OpTypeVector %float 2"),
    ("vec3", "OpTypeVector %float 3"),
    ("vec4", "OpTypeVector %float 4"),
    ("mat2", "OpTypeMatrix %vec2 2"),
    ("mat3", "OpTypeMatrix %vec3 3"),
    ("mat4", "OpTypeMatrix %vec4 4"),
    ("mat2x4", "OpTypeMatrix %vec4 2"),
];

/// Sorts `lines` into the sections of a module. Those that belong to none are the body of its function,
/// after the label `%entry`. It has the constants `%i-2` to `%i8` and `%f0` to `%f3`.
pub fn shader(lines: &str) -> String {
    let sections: [&[&str]; 6] = [
        &["OpCapability"],
        &["OpExtension", "OpExtInstImport"],
        &["OpString", "OpName"],
        &["Decorat"],
        &["OpType", "OpConstant", "OpSpecConstant", "; global"],
        &[""],
    ];
    let mut sorted: [String; 6] = Default::default();
    for line in lines.lines() {
        let section = sections.iter().position(|marks| marks.iter().any(|mark| line.contains(mark)));
        sorted[section.unwrap()] += &format!("{}\n", line.trim());
    }
    let [capabilities, imports, names, decorations, globals, body] = sorted;
    let types = TYPES.map(|(name, declaration)| {
        format!(
            "%{name} = {declaration}\n%{name}_ptr = OpTypePointer Private %{name}\n\
             %{name}_var = OpVariable %{name}_ptr Private\n"
        )
    });
    let ints: String = (-2..=8).map(|number| format!("%i{number} = OpConstant %int {number}\n")).collect();
    let floats: String = (0..=3).map(|number| format!("%f{number} = OpConstant %float {number}\n")).collect();
    format!(
        "OpCapability Shader\n{capabilities}{imports}OpMemoryModel Logical GLSL450\n\
         OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1\n{names}{decorations}\
         %void = OpTypeVoid\n%fn = OpTypeFunction %void\n%bool = OpTypeBool\n{}{ints}{floats}{globals}\
         %main = OpFunction %void None %fn\n%entry = OpLabel\n{body}OpReturn\nOpFunctionEnd\n",
        types.concat()
    )
}
