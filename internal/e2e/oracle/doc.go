// Package oracle has only tests. They compare the whole of lock-guard with the
// real terraform and tofu, against a loopback registry.
//
//	go test ./internal/e2e/oracle -run Cases -update    # the engines write the goldens anew
//	go test ./internal/e2e/oracle -run Generated -configs 1000 -seed 7 -timeout 2h
//
// A generated configuration depends only on its seed and number, so one that
// fails can be run alone, as with -run Generated/tofu/0042 -configs 43.
// The package pulls below this one does the same for generated pull requests.
package oracle
