// Package native holds the tests of the action for runners without Docker.
package native
