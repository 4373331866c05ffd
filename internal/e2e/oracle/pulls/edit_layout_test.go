package pulls

import (
	"path"
	"strings"

	"github.com/org/lock-guard/internal/testkit"
)

func repointLink(d *draft) string {
	name := d.oneOf(only(d.files(), func(name string) bool { return d.isLink(name) && strings.Contains(d.tree[name], "v1") }))
	if name != "" {
		d.tree[name] = strings.Replace(d.tree[name], "v1", "v2", 1)
	}
	return name
}

func deleteFile(d *draft) string {
	name := d.oneOf(d.files())
	delete(d.tree, name)
	return name
}

// anyFolder returns a folder of the area that holds a file, or "".
func (d *draft) anyFolder() string {
	return d.oneOf(only(d.dirs(), func(dir string) bool { return strings.HasPrefix(dir, d.area+"/") && !liesUnder(dir, pluginsDir) }))
}

func deleteFolder(d *draft) string {
	dir := d.anyFolder()
	if dir != "" {
		d.remove(dir)
	}
	return dir
}

func deleteConfiguration(d *draft) string {
	dir := d.folder(d.hasLock)
	if dir != "" {
		lock := d.tree[testkit.LockOf(dir)]
		d.remove(dir)
		d.tree[testkit.LockOf(dir)] = lock
	}
	return dir
}

func (d *draft) moveFile(from, to string) string {
	if from == "" || d.has(to) {
		return ""
	}
	d.tree[to] = d.tree[from]
	delete(d.tree, from)
	return from
}

func renameFile(d *draft) string {
	name := d.oneOf(d.files())
	if path.Ext(name) == ".tf" && d.chance(75) {
		return d.moveFile(name, strings.TrimSuffix(name, ".tf")+"-new.tf")
	}
	return d.moveFile(name, name+".bak")
}

func moveFileAway(d *draft) string {
	name := d.oneOf(d.files())
	return d.moveFile(name, path.Join(d.area, "attic/old", path.Base(name)))
}

func (d *draft) moveDir(from string) string {
	to, content := from+"-eu", d.below(from)
	if len(content) == 0 || len(d.below(to)) > 0 {
		return ""
	}
	d.remove(from)
	d.put(to, content)
	d.moves = append(d.moves, move{from, to})
	return from
}

// moveFolder leaves behind whatever refers to the folder.
func moveFolder(d *draft) string { return d.moveDir(d.anyFolder()) }

func moveArea(d *draft) string {
	from := d.moveDir(d.area)
	if from != "" {
		d.area += "-eu"
	}
	return from
}

func addRoot(d *draft) string {
	dir := d.area + "/envs/new"
	if len(d.below(dir)) > 0 {
		return ""
	}
	d.put(dir, withDependency(d.dice, plainRoot(d.dice, d.area, "newcomer")))
	d.lock(testkit.LockOf(dir), d.reading(dir).constraints())
	if d.chance(20) {
		delete(d.tree, testkit.LockOf(dir))
	}
	d.completeSums()
	return dir
}
