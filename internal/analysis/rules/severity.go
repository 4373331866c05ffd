package rules

// Severity is how much a finding matters. A higher one matters more.
type Severity int

// The severities. Off is for a rule that the user has switched off; no finding has it.
const (
	Off Severity = iota
	Notice
	Warning
	Error
)

func (s Severity) String() string {
	return [...]string{Off: "off", Notice: "notice", Warning: "warning", Error: "error"}[s]
}
