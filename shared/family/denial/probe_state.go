package denial

import (
	"cmp"
	"hash/crc32"
	"slices"
	"time"

	"github.com/samber/lo"

	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
)

// These keep a day of one principal's denials under rule.MaxState. What is dropped depends only on
// names and times, never on the order of arrival.
const (
	maxAttempts = 350
	maxBursts   = 3000
	maxAction   = 80
)

// attempts is one principal's denied calls in one day, and in the window's length either side of it.
type attempts struct {
	Day time.Time `json:"day"`
	// Caller is one of the callers, without what each attempt says for itself.
	Caller cluster.Caller `json:"caller"`
	// Tried is sorted by attempt.order.
	Tried []attempt `json:"tried"`
	origins
}

// attempt is the calls of one action from one place.
type attempt struct {
	Action string `json:"a"`
	// Session is as much of the name as tells the cluster, and Component is from the user agent.
	Session   string `json:"s,omitempty"`
	Component string `json:"c,omitempty"`
	// Bursts are newest first.
	Bursts []burst `json:"b"`
}

// callers has the caller of each of Tried.
func (seen attempts) callers() []cluster.Caller {
	return lo.Map(seen.Tried, func(a attempt, _ int) cluster.Caller {
		caller := seen.Caller
		caller.Session = a.Session
		caller.Component = a.Component
		return caller
	})
}

// burst is the calls of one minute: the first and the last, in seconds since 1970, and their number.
type burst [3]int64

func (b burst) first() time.Time { return time.Unix(b[0], 0).UTC() }
func (b burst) last() time.Time  { return time.Unix(b[1], 0).UTC() }
func (b burst) minute() int64    { return b[0] / 60 }

func (b burst) tally() incident.Tally {
	return incident.Tally{Count: int(b[2]), First: b.first(), Last: b.last()}
}

// order goes by a hash first, so that the attempts that are kept of too many still span the services.
func (a attempt) order(b attempt) int {
	x, y := a.Action+" "+a.Session+" "+a.Component, b.Action+" "+b.Session+" "+b.Component
	return cmp.Or(cmp.Compare(crc32.ChecksumIEEE([]byte(x)), crc32.ChecksumIEEE([]byte(y))), cmp.Compare(x, y))
}

func mergeAttempts(a, b attempts) attempts {
	for _, next := range b.Tried {
		if at, known := slices.BinarySearchFunc(a.Tried, next, attempt.order); known {
			a.Tried[at].Bursts = mergeBursts(a.Tried[at].Bursts, next.Bursts)
		} else {
			a.Tried = slices.Insert(a.Tried, at, next)
		}
	}
	a.Tried = a.Tried[:min(len(a.Tried), maxAttempts)]
	for i, kept := range a.Tried {
		a.Tried[i].Bursts = kept.Bursts[:min(len(kept.Bursts), maxBursts/len(a.Tried))]
	}
	a.Caller.Region = min(a.Caller.Region, b.Caller.Region)
	a.origins = a.with(b.origins)
	return a
}

func mergeBursts(a, b []burst) []burst {
	for _, next := range b {
		at, known := slices.BinarySearchFunc(a, next, func(x, y burst) int { return cmp.Compare(y.minute(), x.minute()) })
		if known {
			a[at] = burst{min(a[at][0], next[0]), max(a[at][1], next[1]), a[at][2] + next[2]}
		} else {
			a = slices.Insert(a, at, next)
		}
	}
	return a
}

// counted is a burst that is part of a probe.
type counted struct {
	action string
	burst
}

// probed returns the bursts that reach into a window with enough actions and services, oldest first.
func probed(tried []attempt) []*counted {
	type moment struct {
		at time.Time
		*counted
	}
	var moments []moment
	for _, a := range tried {
		for _, b := range a.Bursts {
			c := &counted{a.Action, b}
			moments = append(moments, moment{b.first(), c}, moment{b.last(), c})
		}
	}
	slices.SortStableFunc(moments, func(a, b moment) int { return a.at.Compare(b.at) })

	var found []*counted
	actions, services := census{}, census{}
	start, untaken := 0, 0
	for end, m := range moments {
		actions.add(m.action, 1)
		services.add(serviceOf(m.action), 1)
		for ; m.at.Sub(moments[start].at) > ProbeWindow; start++ {
			actions.add(moments[start].action, -1)
			services.add(serviceOf(moments[start].action), -1)
		}
		if len(actions) < ProbeActions || len(services) < ProbeServices {
			continue
		}
		for _, inside := range moments[max(start, untaken) : end+1] {
			found = append(found, inside.counted)
		}
		untaken = end + 1
	}
	return lo.Uniq(found)
}

// census counts names, and holds only those that are present.
type census map[string]int

func (c census) add(name string, n int) {
	c[name] += n
	if c[name] == 0 {
		delete(c, name)
	}
}
