//! What shader compilers leave behind, and single instructions seldom add up to.

use super::{Generator, Type, is_vector, parts};

impl Generator {
    /// Arithmetic on each lane of `left` and of another vector, now and then out of step.
    pub(super) fn lane_by_lane(&mut self, left: &str, ty: Type) {
        let ((part, size), right) = (parts(ty).unwrap(), self.operand(ty));
        let opcodes =
            if part == "int" { ["OpIAdd", "OpISub", "OpBitwiseAnd"] } else { ["OpFAdd", "OpFSub", "OpFMul"] };
        let (usual, shift) = (self.below(3), self.below(8).saturating_sub(5));
        let mut lanes = Vec::new();
        for at in 0..size {
            let mut operands = [(left, at), (&right, (at + shift) % size)]
                .map(|(whole, at)| self.compute("OpCompositeExtract", part, &format!("{whole} {at}")));
            let oddity = self.below(24);
            operands.rotate_left(usize::from(oddity == 1));
            lanes.push(self.define(
                opcodes[(usual + usize::from(oddity == 2)) % 3],
                part,
                &operands.join(" "),
            ));
        }
        self.define("OpCompositeConstruct", ty, &lanes.join(" "));
    }

    /// Wraps `whole` in a struct, perhaps changes it there, and takes it or a lane out again.
    pub(super) fn through_a_struct(&mut self, whole: &str, ty: Type) {
        let (record, other) = (self.fresh(), self.any_type(is_vector));
        self.line(&format!("{record} = OpTypeStruct %{ty} %{other}"));
        let (mut wrapped, second) = (self.fresh(), self.operand(other));
        self.line(&format!("{wrapped} = OpCompositeConstruct {record} {whole} {second}"));
        for _ in 0..self.below(3) {
            let (position, inserted) = self.member([ty, other]);
            let (inserted, changed) = (self.operand(inserted), self.fresh());
            self.line(&format!("{changed} = OpCompositeInsert {record} {inserted} {wrapped} {position}"));
            wrapped = changed;
        }
        let (position, result) = self.member([ty, other]);
        self.define("OpCompositeExtract", result, &format!("{wrapped} {position}"));
    }

    /// The position and the type of a member, or of a lane of one.
    fn member(&mut self, members: [Type; 2]) -> (String, Type) {
        let number = self.below(2);
        if self.below(2) == 0 {
            return (number.to_string(), members[number]);
        }
        let (position, ty) = self.position(members[number]);
        (format!("{number} {position}"), ty)
    }

    /// Transposes a square matrix, in one instruction or lane by lane.
    pub(super) fn transpose(&mut self) {
        let ty = ["mat2", "mat3", "mat4"][self.below(3)];
        let ((column, size), matrix) = (parts(ty).unwrap(), self.operand(ty));
        if self.below(2) == 0 {
            return drop(self.define("OpTranspose", ty, &matrix));
        }
        let row = |row| {
            let lane = |at| self.compute("OpCompositeExtract", "float", &format!("{matrix} {at} {row}"));
            let lanes: Vec<String> = (0..size).map(lane).collect();
            self.define("OpCompositeConstruct", column, &lanes.join(" "))
        };
        let rows: Vec<String> = (0..size).map(row).collect();
        self.define("OpCompositeConstruct", ty, &rows.join(" "));
    }
}
