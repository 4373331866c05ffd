package cli_test

import "github.com/org/lock-guard/internal/testkit"

// These are the names of package testkit that most tests use, without the prefix.

type (
	world = testkit.World
	files = testkit.Files
)

const lock, tfHost, tofuHost = testkit.Lock, testkit.TFHost, testkit.TofuHost

var (
	newWorld, contains             = testkit.NewWorld, testkit.Contains
	root, child, requiring, call   = testkit.Root, testkit.Child, testkit.Requiring, testkit.Call
	locked, tofuLocked, widgetLock = testkit.Locked, testkit.TofuLocked, testkit.WidgetLock
	entry, full                    = testkit.Entry, testkit.Full
	four                           = testkit.Platforms()
)
