package repo

import (
	"errors"
	"os"
	"testing"
	"time"
)

func TestALockedFolderIsWaitedForButNotForEver(t *testing.T) {
	folder, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	unlock, err := lockFolder(folder, 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := lockFolder(folder, 10*time.Millisecond); !errors.Is(err, ErrBusy) {
		t.Errorf("while the folder is locked: %v", err)
	}
	time.AfterFunc(10*time.Millisecond, unlock)
	unlockAgain, err := lockFolder(folder, time.Minute)
	if err != nil {
		t.Fatalf("once the folder is free: %v", err)
	}
	unlockAgain()
}
