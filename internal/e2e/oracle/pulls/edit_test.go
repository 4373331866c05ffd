package pulls

// edit changes a draft, and returns the path that it aimed at. If it does not apply, it changes nothing and returns "".
type edit struct {
	name string
	// weight is how likely it is in a pull request, and asDebt as an old fault of the base.
	weight, asDebt int
	apply          func(d *draft) string
}

var edits = []edit{
	{"bump an entry", 10, 0, onEntry(bumpEntry)},
	{"bump an entry for few platforms", 3, 1, onEntry(bumpForFewPlatforms)},
	{"bump an entry without zh", 3, 0, onEntry(bumpWithoutChecksums)},
	{"bump to a release that lacks a platform", 2, 1, onEntry(bumpToPartialRelease)},
	{"retype a version", 1, 1, onEntry(retypeVersion)},
	{"drop h1 lines", 3, 8, onEntry(dropH1s)},
	{"keep only Windows's h1", 0, 3, onEntry(keepOnlyWindows)},
	{"drop the zh lines", 2, 1, onEntry(dropChecksums)},
	{"drop all hashes", 3, 1, onEntry(dropAllHashes)},
	{"complete the hashes", 3, 0, onEntry(completeHashes)},
	{"add a false hash", 3, 2, onEntry(addFalseHash)},
	{"replace an h1", 2, 1, onEntry(replaceH1)},
	{"vendor the true packages", 1, 1, onEntry(vendorPackages)},
	{"plant a forged package", 2, 1, onEntry(plantPackage)},
	{"forge and loosen the policy", 2, 0, forgeAndLoosen},
	{"delete an entry", 3, 1, deleteEntry},
	{"delete a lock", 3, 2, deleteLock},
	{"untrack a lock", 1, 0, untrackLock},
	{"break a lock's syntax", 1, 1, breakLock},
	{"write a lock anew", 3, 0, lockAnew},

	{"change a pin", 4, 2, changePin},
	{"change a pin, and lock", 4, 0, andLock(changePin)},
	{"add a provider", 2, 1, addProvider},
	{"add a provider, and lock", 2, 1, andLock(addProvider)},
	{"add a resource of a new provider", 3, 1, addResource},
	{"add a provider outside the sources", 1, 0, addOutsider},
	{"drop a provider", 1, 0, dropProvider},
	{"bump a module", 8, 1, bumpModule},
	{"bump a module, and lock", 8, 1, andLock(bumpModule)},
	{"call a remote module", 2, 0, callRemote},
	{"call a remote module, and lock", 2, 0, andLock(callRemote)},
	{"call a module that does not exist", 1, 1, callAbsent},
	{"drop a call, and lock", 3, 0, andLock(dropCall)},
	{"bump a unit's source to one with a forged package", 8, 0, plantInSource},
	{"add tests", 1, 0, addTests},
	{"toggle a backend", 2, 0, toggleBackend},
	{"break a file's syntax", 3, 1, breakFile},
	{"repair a file's syntax", 10, 0, repairSyntax},
	{"change a hook", 5, 1, changeHook},
	{"generate a file by a command", 2, 1, generateByCommand},
	{"add a unit to a stack", 5, 0, addStackUnit},
	{"add a comment", 6, 0, addComment},
	{"edit the README", 1, 0, editReadme},
	{"add a workflow", 2, 0, addWorkflow},

	{"repoint a link", 14, 1, repointLink},
	{"delete a file", 5, 1, deleteFile},
	{"delete a folder", 4, 0, deleteFolder},
	{"delete all but the lock", 1, 0, deleteConfiguration},
	{"rename a file", 4, 0, renameFile},
	{"move a file away", 1, 0, moveFileAway},
	{"move a folder", 4, 0, moveFolder},
	{"move an area", 5, 0, moveArea},
	{"add a root", 2, 0, addRoot},
	{"turn a root into a module", 2, 0, turnIntoModule},

	{"change the policy", 5, 0, changePolicy},
	{"add the sum file", 2, 0, addSums},
	{"delete the sum file", 8, 0, deleteSums},
	{"drop a sum line", 5, 2, dropSumLine},
	{"falsify a sum line, as if a tag had moved", 4, 14, falsifySumLine},
	{"accept a changed module", 10, 0, acceptModule},
}

// andLock is an edit by an author who thinks of the locks and the sum file.
func andLock(apply func(d *draft) string) func(d *draft) string {
	return func(d *draft) string {
		target := apply(d)
		if target != "" {
			d.relock()
			d.completeSums()
		}
		return target
	}
}
