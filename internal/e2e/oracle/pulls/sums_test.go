package pulls

import (
	"maps"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
)

// Every release reads format 1, and no generated module has what format 2 adds.
const sumFile, sumHeader = ".lock-guard.sum", "lock-guard-sum 1\n"

// sumKey returns the start of a module's line.
func (r remote) sumKey(engine provider.Engine) string {
	if r.git {
		return "git::" + r.address + " v" + r.version
	}
	return addressOf(engine, r.address) + " " + r.version
}

func (r remote) trueSum() string { return string(h1Of(r.content())) }

// falseSum is what a line holds once the host serves other content.
var falseSum = string(h1Of(tree{"main.tf": "# What the tag once held.\n"}))

// sums returns the sum file's hashes by sumKey.
func (t tree) sums() map[string]string {
	sums := map[string]string{}
	for line := range strings.Lines(strings.TrimPrefix(t[sumFile], sumHeader)) {
		fields := strings.Fields(line)
		sums[fields[0]+" "+fields[1]] = fields[2]
	}
	return sums
}

// remotesInUse returns the published modules that a judged folder reaches.
func (t tree) remotesInUse() []remote {
	var used []remote
	roles := t.roles(func(string) role { return noFolder })
	for _, dir := range slices.Sorted(maps.Keys(roles)) {
		if roles[dir] > library {
			used = append(used, t.reading(dir).remotes...)
		}
	}
	return only(used, func(r remote) bool { return r.content() != nil })
}

func (d *draft) writeSums(sums map[string]string) string {
	d.tree[sumFile] = sumHeader
	for _, key := range slices.Sorted(maps.Keys(sums)) {
		d.tree[sumFile] += key + " " + sums[key] + "\n"
	}
	return sumFile
}

// completeSums adds the missing lines, if there is a sum file.
func (d *draft) completeSums() {
	if !d.has(sumFile) {
		return
	}
	sums := d.sums()
	for _, r := range d.remotesInUse() {
		if sums[r.sumKey(d.engine)] == "" {
			sums[r.sumKey(d.engine)] = r.trueSum()
		}
	}
	d.writeSums(sums)
}

func addSums(d *draft) string {
	if d.has(sumFile) || len(d.remotesInUse()) == 0 {
		return ""
	}
	d.tree[sumFile] = sumHeader
	d.completeSums()
	return sumFile
}

func deleteSums(d *draft) string {
	if !d.has(sumFile) {
		return ""
	}
	delete(d.tree, sumFile)
	return sumFile
}

// changeSumLine gives the line of a module in use another hash, or with "" drops it.
func (d *draft) changeSumLine(hash func(remote) string) string {
	sums := d.sums()
	choices := only(d.remotesInUse(), func(r remote) bool {
		old := sums[r.sumKey(d.engine)]
		return old != "" && old != hash(r)
	})
	if len(choices) == 0 {
		return ""
	}
	r := pick(d.dice, choices...)
	sums[r.sumKey(d.engine)] = hash(r)
	maps.DeleteFunc(sums, func(_, hash string) bool { return hash == "" })
	return d.writeSums(sums)
}

func dropSumLine(d *draft) string { return d.changeSumLine(func(remote) string { return "" }) }

func falsifySumLine(d *draft) string { return d.changeSumLine(func(remote) string { return falseSum }) }

func acceptModule(d *draft) string { return d.changeSumLine(remote.trueSum) }
