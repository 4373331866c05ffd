package module

import (
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
)

// Some roots call one remote package only to have init download it, and then call its folders by
// local paths such as ./.terraform/modules/KEY/SUB. Such a call borrows from that package.

// installDir is where the engines put each call's package, under the dotted names of the calls that lead to it.
const installDir = ".terraform/modules"

// loan is a folder of the package that another call installs.
type loan struct {
	// lender indexes walk.remotes.
	lender int
	dir    string
}

// installedPath returns the key and the folder that a call names below installDir, if it does.
func (w *walk) installedPath(p pendingCall) (key, dir string, ok bool) {
	base := p.bases[0]
	if !isLocal(p.source.Text) || base.sourceTree != w.workDir.sourceTree {
		return "", "", false
	}
	rest, ok := strings.CutPrefix(path.Join(base.dir, p.localPath()), path.Join(w.workDir.dir, installDir)+"/")
	key, dir, _ = strings.Cut(rest, "/")
	return key, path.Clean(dir), ok
}

// setAside keeps back the calls that may borrow, until all lenders are known. It returns the others.
func (w *walk) setAside(calls []pendingCall) []pendingCall {
	return slices.DeleteFunc(calls, func(p pendingCall) bool {
		_, _, borrows := w.installedPath(p)
		if borrows {
			w.borrowers = append(w.borrowers, p)
		}
		return borrows
	})
}

// lend returns the calls that were set aside, each with its loan. One that has no lender stays a plain local call.
func (w *walk) lend() (calls []pendingCall) {
	borrowers := w.borrowers
	w.borrowers = nil
	for _, p := range borrowers {
		key, dir, _ := w.installedPath(p)
		i := slices.IndexFunc(w.remotes, func(r Remote) bool { return strings.Join(r.Names, ".") == key })
		switch {
		case i < 0:
			calls = append(calls, p)
		case w.remotes[i].Unread:
			// The lender's call has been reported.
		case slices.Compare(w.remotes[i].Names, p.names()) > 0:
			problem := invalid(p.position, "%s lies in the package of module %q, which init may install after it", p.what, key).
				withHint("rename that module so that it sorts first, or call the folder by the package's own source")
			// OpenTofu installs in the order of names. Terraform did, and now keeps no order.
			problem.unread, problem.kind = w.root.Engine != provider.OpenTofu || w.root.EngineGuessed, UnreadSource
			p.caller.report(problem)
		default:
			w.remotes[i].isLender, p.loan = true, &loan{lender: i, dir: dir}
			calls = append(calls, p)
		}
	}
	return calls
}

// locateLoan finds the folder of a call that borrows. What lies there is reported on the lender's line, which chooses the version.
func (w *walk) locateLoan(child *instance, p pendingCall) *moduleProblem {
	lender := w.remotes[p.loan.lender]
	in := lender.callee.sourceTree
	found := w.findFolder(in, p.loan.dir)
	if found.err != nil {
		return new(invalid(p.position, "%s names the folder %q, which %s does not have", p.what, p.loan.dir, in.id).withHint("fix the path"))
	}
	child.at, child.repositoryPos = location{in, found.path}, lender.Pos
	return nil
}
