// Package release holds the tests of the files that make and distribute a release.
package release
