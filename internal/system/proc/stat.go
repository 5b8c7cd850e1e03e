package proc

import (
	"strconv"
	"strings"
)

// A process is what Linux's /proc says of one.
type process struct {
	pid, parent, group, session int
	name                        string
	started                     string
}

// parseStat reads a line of proc_pid_stat(5). It refuses a process that has ended, and the kernel's own.
func parseStat(line string) (p process, ok bool) {
	pid, rest, _ := strings.Cut(line, " (")
	nameEnd := strings.LastIndexByte(rest, ')')
	fields := strings.Fields(rest[nameEnd+1:]) // from the third on
	if nameEnd < 0 || len(fields) < 20 || fields[0] == "Z" || fields[3] == "0" {
		return p, false
	}
	number := func(text string) int {
		n, _ := strconv.Atoi(text) // the kernel wrote it
		return n
	}
	return process{
		pid: number(pid), parent: number(fields[1]), group: number(fields[2]), session: number(fields[3]),
		name: rest[:nameEnd], started: fields[19],
	}, true
}

// ProgramsIn is Process.Programs for another machine, given the lines of /proc/PID/stat for a command's processes.
func ProgramsIn(stats string) []string {
	var all []process
	for line := range strings.Lines(stats) {
		if p, ok := parseStat(line); ok {
			all = append(all, p)
		}
	}
	return childless(all)
}

func childless(all []process) (names []string) {
	isParent := map[int]bool{}
	for _, p := range all {
		isParent[p.parent] = true
	}
	for _, p := range all {
		if !isParent[p.pid] {
			names = append(names, p.name)
		}
	}
	return names
}
