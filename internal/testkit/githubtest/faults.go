package githubtest

import (
	"net/http"
	"slices"
)

// Operation is a call of the API.
type Operation string

// The operations of REST, and then those of GraphQL.
const (
	GetRef        Operation = "get ref"
	CreateRef     Operation = "create ref"
	DeleteRef     Operation = "delete ref"
	ListRefs      Operation = "list refs"
	GetCommit     Operation = "get commit"
	PostBlob      Operation = "post blob"
	PostTree      Operation = "post tree"
	PostCommit    Operation = "post commit"
	Compare       Operation = "compare"
	ListPulls     Operation = "list pulls"
	CreatePull    Operation = "create pull"
	EditPull      Operation = "edit pull"
	ListComments  Operation = "list comments"
	CreateComment Operation = "create comment"
	EditComment   Operation = "edit comment"
	DeleteComment Operation = "delete comment"

	CreateCommit  Operation = "createCommitOnBranch"
	UpdateRefs    Operation = "updateRefs"
	GetViewer     Operation = "viewer"
	GetRepository Operation = "repository"
)

// Fault is something that happens to the next calls of an operation.
type Fault struct {
	// Operation is empty for a fault that meets calls of any kind.
	Operation Operation
	// After is how many calls it lets pass first.
	After int
	// Times is how many calls it meets; zero is one.
	Times int
	// Before runs first, as when somebody else pushes at the last moment.
	Before func()
	// A Status that is not zero is answered, with Header and Body, in place of the reply.
	Status int
	Header map[string]string
	Body   string
	// Lands carries the call out all the same.
	Lands bool
}

// BadGateway is a 502 that asks for no wait.
func BadGateway(operation Operation, lands bool) Fault {
	return Fault{Operation: operation, Status: http.StatusBadGateway, Header: map[string]string{"Retry-After": "0"}, Body: "<html>Unicorn!</html>", Lands: lands}
}

// Inject queues a fault.
func (s *Server) Inject(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &fault)
}

// Recover drops the faults that are still queued.
func (s *Server) Recover() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

// Count returns how often the operations were called, or the API at all if none is given.
func (s *Server) Count(operations ...Operation) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, call := range s.calls {
		if len(operations) == 0 || slices.Contains(operations, call) {
			n++
		}
	}
	return n
}

func (s *Server) nextFault(operation Operation) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, operation)
	i := slices.IndexFunc(s.faults, func(f *Fault) bool { return f.Operation == operation || f.Operation == "" })
	if i < 0 {
		return Fault{}
	}
	fault := s.faults[i]
	if fault.After > 0 {
		fault.After--
		return Fault{}
	}
	if fault.Times--; fault.Times <= 0 {
		s.faults = slices.Delete(s.faults, i, i+1)
	}
	return *fault
}
