package module

// Tag is a git tag, as its repository has it now.
type Tag struct {
	Name string
	// Commit is the full id of the commit that it points to.
	Commit string
	// Pinned says that the call's ref is that commit.
	Pinned bool
}

// Versions is what is published of the package that a call names, spelt as the call would name it.
type Versions struct {
	// Published holds a registry's versions or a repository's tags, the lowest first.
	Published []string
	// Newest is the highest of them that is no prerelease. It may be empty.
	Newest string
	// Allowed is the highest that the call can install without an edit. For git it is the call's
	// own tag, or one that points to its commit. It is empty if there is none, as for a branch.
	Allowed string
	// Older are the other versions that a registry call allows, the highest first.
	Older []string
}
