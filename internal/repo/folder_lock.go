package repo

import (
	"errors"
	"os"
	"time"
)

// patience bounds the wait for a folder, since its holder may be a suspended run, or a flock(1) around this one.
const patience = 10 * time.Second

// lockFolder waits for the operating system's lock on a folder. That lock needs no file, and ends with the process that holds it.
func lockFolder(folder *os.Root, wait time.Duration) (unlock func(), err error) {
	deadline := time.Now().Add(wait)
	for {
		unlock, err = tryLock(folder)
		if !errors.Is(err, ErrBusy) || time.Now().After(deadline) {
			return unlock, err
		}
		time.Sleep(2 * time.Millisecond)
	}
}
