// Command echo stands in for the binary. It says how it was started, and ends as its variables say.
package main

import (
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

func main() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	fmt.Println("started with", os.Args[1:], os.Getenv("INPUT_GITHUB-TOKEN"))
	if os.Getenv("WAIT") != "" {
		select {
		case got := <-signals:
			// A report takes a moment, and the script must wait for it.
			time.Sleep(100 * time.Millisecond)
			fmt.Fprintln(os.Stderr, "reported after", got)
		case <-time.After(20 * time.Second):
		}
	}
	code, _ := strconv.Atoi(os.Getenv("CODE"))
	os.Exit(code)
}
