package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
)

type process struct {
	pid, parent, group, session int
	started                     string
}

// signal sends sig to every member once, and reports whether there was any.
func (t *tree) signal(sig syscall.Signal) bool {
	all := processes()
	if len(all) == 0 { // /proc is not mounted
		return t.signalGroup(sig)
	}
	members := t.members(all)
	if len(members) > 0 {
		t.signalGroup(sig) // in one step, so that no fork slips through
	}
	for _, p := range members {
		if p.group != t.leader {
			_ = syscall.Kill(p.pid, sig) // it may just have ended
		}
	}
	return len(members) > 0
}

// members finds those who left the group too: by session, by marker and by descent.
func (t *tree) members(all []process) []process {
	if t.known == nil {
		t.known = map[int]string{}
	}
	var found []process
	children := map[int][]process{}
	for _, p := range all {
		switch {
		case t.known[p.pid] == p.started, t.leader > 0 && p.session == t.leader, t.marks(p):
			found = append(found, p)
		default:
			children[p.parent] = append(children[p.parent], p)
		}
	}
	for i := 0; i < len(found); i++ {
		t.known[found[i].pid] = found[i].started
		found = append(found, children[found[i].pid]...)
	}
	return found
}

func (t *tree) marks(p process) bool {
	environ, _ := os.ReadFile("/proc/" + strconv.Itoa(p.pid) + "/environ") // another user's cannot be read
	return bytes.Contains(environ, []byte(t.marker))
}

// processes lists those that have not ended, but for the kernel's own.
func processes() []process {
	entries, _ := os.ReadDir("/proc")
	var all []process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// The fields are those of proc_pid_stat(5), from the third on.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < 20 || fields[0] == "Z" || fields[3] == "0" {
			continue
		}
		number := func(i int) int {
			n, _ := strconv.Atoi(fields[i])
			return n
		}
		all = append(all, process{pid: pid, parent: number(1), group: number(2), session: number(3), started: fields[19]})
	}
	return all
}
