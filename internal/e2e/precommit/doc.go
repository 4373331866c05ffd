// Package precommit tests the published hooks under the real pre-commit.
package precommit
