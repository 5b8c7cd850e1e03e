package proc

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

// alive looks first at the members that it has seen, since a search of all processes costs a hundred times as much.
func (t *tree) alive() bool {
	for pid, started := range t.known {
		if p, ok := readStat(strconv.Itoa(pid)); ok && p.started == started {
			return true
		}
		delete(t.known, pid)
	}
	return t.signal(0)
}

// Programs returns the names of the command's processes that have no children, which are those at work or in the way.
func (p *Process) Programs() []string {
	search := tree{leader: p.tree.leader, marker: p.tree.marker} // p.tree belongs to supervise
	return childless(search.members(processes()))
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
		if _, err := strconv.Atoi(entry.Name()); err != nil {
			continue
		}
		if p, ok := readStat(entry.Name()); ok {
			all = append(all, p)
		}
	}
	return all
}

func readStat(pid string) (process, bool) {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat") // it may just have ended
	return parseStat(string(stat))
}
