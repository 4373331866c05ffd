package rules

// InvalidConfig is the rule invalid-config.
var InvalidConfig = Rule{
	ID: "invalid-config", Severity: Error, Repair: ByHand,
	Summary: "The engine would refuse the configuration.",
	all:     invalidConfig,
}

// invalidConfig gives an error only where something shows that an engine is run. Any other
// folder may be a template or a snippet, which was never meant to be initialised as it is.
func invalidConfig(r run) (findings []Finding) {
	for _, group := range r.Locks {
		for _, root := range group.Roots {
			for _, f := range problemFindings(root, root.Tree.Problems) {
				if root.Probable || root.Presumed && !r.wasValid(root.Path) {
					f.Severity = Notice
				}
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// wasValid reports whether a folder had no invalid file at the base of the change.
func (r run) wasValid(dir string) bool {
	if r.Base == nil {
		return false
	}
	was, existed := r.Base.Inventory[dir]
	return existed && len(was.InvalidFiles) == 0
}
