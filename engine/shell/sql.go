package shell

import "ssg/engine/shell/internal/inline"

// EffectOfSQL is the effect of statements that reach a database without a command line. It is empty for harmless ones.
func EffectOfSQL(sql string) Effect {
	if inline.DestroysData(sql) {
		return DestroyData
	}
	return ""
}
