// Package pulls has only tests. They hold check --since and fix against generated pull requests,
// through arguments, exit code and JSON alone.
//
//	go test ./internal/e2e/oracle/pulls -run Engines -pulls 10000 -seed 7 -memo DIR -timeout 0 -v
//	go test ./internal/e2e/oracle/pulls -run FullChecks -pulls 2000 -binary PATH -timeout 0 -v
//	go test ./internal/e2e/oracle/pulls -run Repair -from 3000 -pulls 1000 -memo DIR -timeout 0 -v
//	go test ./internal/e2e/oracle/pulls -run Pinned -from 1000 -pulls 1000 -memo DIR -timeout 0 -v
//	go test ./internal/e2e/oracle/pulls -seed 7 -pull 4711 -keep DIR
//
// A pull request is two trees of files and a network. The generator builds the base from a few shapes,
// gives it old faults, and edits it into the head. All of it depends only on the seed and the number.
//
// The oracle then finds each folder's state on both sides. Terragrunt lays out a unit's working folder,
// and the engine runs its steps there while every host is healthy. Comparing two states gives demands:
// the run must fail, must at least warn, or may go either way because the promise leaves it open.
// With no demand at all, the run must pass.
//
// The pinned files have a series of their own, so -pull needs -run Pinned. Its pull requests switch engines,
// change their pins and constraints, and move calls between releases whose variables and outputs differ.
// The binary that a root's pin names judges it. So they need terraform-1.9.8 on PATH, where .ci/run puts it.
//
// A repair is a fix on the head, with drawn options. Its pull requests have further edits, so -pull needs -run Repair.
// The repair files generate and run it. The harm files compare each folder before and after it:
//
//  1. A step that passed on a wanted platform still passes. After a migration, one of the engines passes them all.
//  2. A version leaves its major only if that was asked, or if the engine takes no release of it.
//  3. A kept version keeps its true hashes. While platforms is unset, an entry that moves keeps Windows.
//  4. The dry run, the report and the files agree, and a refused request writes nothing.
//  5. A second fix changes no byte.
package pulls
