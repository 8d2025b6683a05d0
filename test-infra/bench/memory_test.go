package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var providerPeak = regexp.MustCompile(`(?s)^Name:\s+terraform-prov.*VmHWM:\s+(\d+) kB`)

// watchMemory samples the peak memory of the providers that a CLI's process has started. It finds none without Linux's /proc.
func watchMemory(pid int) (stop func() (peakKB int64)) {
	result := make(chan int64)
	go func() {
		for peak := int64(0); ; {
			select {
			case result <- peak:
				return
			case <-time.After(50 * time.Millisecond):
				peak = max(peak, providersPeak(pid))
			}
		}
	}()
	return func() int64 { return <-result }
}

// providersPeak ignores errors: a process may end between any two reads.
func providersPeak(pid int) (peakKB int64) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			status, _ := os.ReadFile("/proc/" + child + "/status")
			if match := providerPeak.FindSubmatch(status); match != nil {
				size, _ := strconv.ParseInt(string(match[1]), 10, 64)
				peakKB = max(peakKB, size)
			}
		}
	}
	return peakKB
}
