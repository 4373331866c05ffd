// Package pulls has only tests. They hold check --since against generated pull requests,
// through arguments, exit code and JSON alone.
//
//	go test ./internal/e2e/oracle/pulls -run Engines -pulls 10000 -seed 7 -memo DIR -timeout 0 -v
//	go test ./internal/e2e/oracle/pulls -run FullChecks -pulls 2000 -binary PATH -timeout 0 -v
//	go test ./internal/e2e/oracle/pulls -seed 7 -pull 4711 -keep DIR
//
// A pull request is two trees of files and a network. The generator builds the base from a few shapes,
// gives it old faults, and edits it into the head. All of it depends only on the seed and the number.
//
// The oracle then finds each folder's state on both sides. Terragrunt lays out a unit's working folder,
// and the engine runs its steps there while every host is healthy. Comparing two states gives demands:
// the run must fail, must at least warn, or may go either way because the promise leaves it open.
// With no demand at all, the run must pass.
package pulls
