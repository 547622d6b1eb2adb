package rules

// PathGlobs returns globs that between them match each path that one of the rule's path tests looks for.
func (r *Rule) PathGlobs() (globs []string) {
	for t := range r.condition.tests() {
		switch {
		case t.field != pathField || t.negated:
		case t.operator == glob:
			globs = append(globs, bracesForBars(t.value))
		case t.operator == equals:
			globs = append(globs, t.value)
		case t.operator == regex || t.operator == lineRegex:
			globs = append(globs, "**")
		default:
			globs = append(globs, "*"+t.value+"*")
		}
	}
	return globs
}
