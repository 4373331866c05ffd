// Package sources holds lock-guard's reading of module sources against the tools that install them.
//
// Its test generates sources from their grammar and serves them on loopback. Terraform, an older Terraform,
// OpenTofu and Terragrunt each say whether a source installs, and which folder of which revision. lock-guard
// must read that folder, or call the source invalid if the tool refuses it. Only outside git may it say "unread".
//
//	go test ./internal/e2e/oracle/sources -v -sources 3000 -seed 1 -memo DIR -binary FILE
package sources
