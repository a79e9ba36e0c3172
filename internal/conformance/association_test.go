package conformance

import (
	"math/rand/v2"
	"strings"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func TestAssociationUpdateIsAMergePatch(t *testing.T) {
	e, ctx := New(t), t.Context()
	associations := client.Associations(e.Client)
	var limits api.V0044Assoc
	limits.Max.Jobs.Active, limits.Max.Tres.Per.Job = api.Uint32(9), api.MustParseTres("cpu=4,node=2")
	account := placedAccount(t, e, Name("account"), limits)
	user := userRecord(t, e, Name("user"))
	for _, seed := range seeds(t, 2) {
		r := rand.New(rand.NewPCG(seed, 0))
		want := accounting.NewAssociation("lab", account, user, "")
		merge := func(req api.V0044Assoc) {
			patch := req.DeepCopy()
			accounting.NormalizeTres(patch)
			field.Merge(want, patch)
		}
		req := randomLimits(r)
		merge(req)
		got := associate(t, e, account, user, req)
		for range 15 {
			Equal(t, field.Diff(&got.V0044Assoc, want), nil)
			req = randomLimits(r)
			merge(req)
			got = Must(associations.Update(ctx, got.GetKey(), req))(t)
		}
		blank := accounting.NewAssociation("lab", account, user, "")
		got = Must(associations.Update(ctx, got.GetKey(), *blank))(t)
		Equal(t, field.Diff(&got.V0044Assoc, blank), nil)
		OK(t, e.Client.Delete(ctx, got))
	}
}

func TestAssociationInheritance(t *testing.T) {
	e, ctx := New(t), t.Context()
	associations := client.Associations(e.Client)
	gold := *newQos(t, e, api.V0044Qos{Name: new(Name("Gold"))}).Name
	top := api.V0044Assoc{Qos: []string{strings.ToLower(gold)}, Default: api.V0044Assoc_Default{Qos: new(strings.ToUpper(gold))}}
	top.Max.Jobs.Active, top.Max.Jobs.Per.Count, top.Max.Tres.Per.Job = api.Uint32(5), api.Uint32(50), api.MustParseTres("cpu=4,mem=8G")
	account := placedAccount(t, e, Name("account"), top)
	user := userRecord(t, e, Name("user"))

	own := associate(t, e, account, user, api.V0044Assoc{Comment: new(`it's "new" \`)})
	Equal(t, *own.Comment, `it's "new" \`)
	own.Max.Tres.Per.Job, own.Max.Tres.Total = api.MustParseTres("cpu=2"), api.MustParseTres("node=3")
	OK(t, e.Client.Update(ctx, own, nil))
	Must(associations.Update(ctx, own.GetKey(), api.V0044Assoc{SharesRaw: new(int64(7))}))(t)
	if e.Real() {
		Equal(t, showAssociation(e, account, user, "qos,maxjobs,maxtres,grptres,share"), "||cpu=2|node=3|7")
	}

	// No update has pinned what the user inherits.
	top.Qos, top.Max.Jobs.Active = []string{gold, "normal"}, api.Uint32(6)
	Must(associations.Update(ctx, labKey(account, ""), top))(t)
	inForce := Must(associations.Get(ctx, own.GetKey(), client.Inherited))(t)
	Equal(t, inForce.Qos, []string{gold, "normal"})
	Equal(t, *inForce.Default.Qos, gold)
	Equal(t, []string{inForce.Max.Jobs.Active.String(), inForce.Max.Jobs.Per.Count.String()}, []string{"6", "unlimited"})
	Equal(t, api.FormatTres(inForce.Max.Tres.Per.Job), "cpu=2,mem=8G")
	Equal(t, associationKeys(t, e, client.MatchingFields{"qos": gold}), []types.ObjectKey{labKey(account, "")})
	Equal(t, associationKeys(t, e, client.MatchingFields{"qos": gold}, client.Inherited), []types.ObjectKey{labKey(account, ""), own.GetKey()})

	if e.Real() {
		e.Run("sacctmgr", "-i", "modify", "user", user, "set", "qos-=normal")
		own = Must(associations.Get(ctx, own.GetKey()))(t)
		own.SharesRaw = new(int64(8))
		OK(t, e.Client.Update(ctx, own, nil))
		Equal(t, showAssociation(e, account, user, "qos"), "-normal")
	}
}

func TestAssociationRefusals(t *testing.T) {
	e, ctx := New(t), t.Context()
	associations := client.Associations(e.Client)
	gold := *newQos(t, e, api.V0044Qos{}).Name
	parent := placedAccount(t, e, Name("parent"), api.V0044Assoc{Qos: []string{"normal"}})
	child := placedAccount(t, e, Name("child"), underAccount(parent))
	unplaced := accountRecord(t, e, Name("unplaced"))
	user := userRecord(t, e, Name("user"))
	associate(t, e, child, user, api.V0044Assoc{Default: api.V0044Assoc_Default{Qos: new("normal")}})
	before := Must(associations.List(ctx))(t)

	var untracked api.V0044Assoc
	untracked.Max.Tres.Total = api.MustParseTres("gres/tpu=1")
	badDefault := api.V0044Assoc{Default: api.V0044Assoc_Default{Qos: &gold}}
	for key, requests := range map[types.ObjectKey][]api.V0044Assoc{
		labKey(parent, ""): {
			{Qos: []string{}}, {Qos: []string{""}}, {Qos: []string{"1"}}, {Qos: []string{gold}}, {Comment: new("x")}, {IsDefault: new(true)},
			underAccount(parent), underAccount(child), underAccount(unplaced), {User: &user}, {Account: &child},
			{SharesRaw: new(int64(-1))}, {Priority: api.Uint32(1 << 31)}, {Flags: []api.V0044AssocFlags{"UsersAreCoords"}}, untracked, badDefault,
		},
		labKey(child, user): {{IsDefault: new(false)}, underAccount(parent)},
		labKey("root", ""):  {underAccount(parent)},
	} {
		for _, req := range requests {
			Is(t, Err(associations.Update(ctx, key, req)), client.ErrInvalid)
		}
	}
	for key, req := range map[types.ObjectKey]api.V0044Assoc{
		labKey(Name("none"), ""): {}, labKey(parent, Name("none")): {}, labKey(unplaced, user): {},
		types.AssociationKey("nowhere", unplaced, "", ""): {}, "nowhere/root//": {}, types.AssociationKey("", unplaced, "", ""): {},
		types.AssociationKey("lab", unplaced, "", "main"): {}, types.AssociationKey("lab", parent, user, "a,b"): {},
		labKey(unplaced, ""): badDefault, labKey(parent, user): badDefault,
		labKey(strings.ToUpper(unplaced), ""): underAccount(Name("none")),
	} {
		a := &types.V0044Association{V0044Assoc: req}
		OK(t, a.SetKey(key))
		Is(t, e.Client.Create(ctx, a, nil), client.ErrInvalid)
	}
	Equal(t, Must(associations.List(ctx))(t), before)
}

func TestAssociationKeysNeverWiden(t *testing.T) {
	e, ctx := New(t), t.Context()
	associations := client.Associations(e.Client)
	account := placedAccount(t, e, Name("account"), api.V0044Assoc{})
	user := userRecord(t, e, Name("user"))
	associate(t, e, account, user, api.V0044Assoc{})
	before := associationKeys(t, e)

	for _, key := range []types.ObjectKey{"", "/", "///", "lab///", "lab//" + types.ObjectKey(user) + "/", "/root//", "lab/root", "lab/root///"} {
		Is(t, associations.Delete(ctx, key, client.Cascade), client.ErrInvalid)
	}
	for _, name := range []string{",", " ", "%", "_", `""`, "null", "~", account + ",root", user + ",root", "&user=", "/", user + " "} {
		for _, key := range []types.ObjectKey{
			labKey(name, ""), labKey(account, name), types.AssociationKey(name, account, user, ""), types.AssociationKey("lab", account, user, name),
		} {
			Is(t, associations.Delete(ctx, key, client.Cascade), client.ErrNotFound)
		}
		Equal(t, associationKeys(t, e, client.MatchingFields{"account": name}), []types.ObjectKey{})
	}
	Equal(t, associationKeys(t, e), before)
}

func TestAssociationHierarchy(t *testing.T) {
	e, ctx := New(t), t.Context()
	associations := client.Associations(e.Client)
	parent := placedAccount(t, e, Name("parent"), api.V0044Assoc{})
	child := placedAccount(t, e, Name("Child"), api.V0044Assoc{})
	user := userRecord(t, e, Name("user"))
	plain := associate(t, e, strings.ToLower(child), user, api.V0044Assoc{}).GetKey()
	Equal(t, plain, labKey(child, user))
	long := strings.Repeat("p", 42)
	inPartition := associate(t, e, child, user, api.V0044Assoc{Partition: new(long + "1")}).GetKey()
	Is(t, Err(associations.Create(ctx, api.V0044Assoc{Cluster: new("lab"), Account: &child, User: &user, Partition: new(long + "2")})), client.ErrAlreadyExists)

	Equal(t, *Must(associations.Update(ctx, labKey(child, ""), underAccount(strings.ToUpper(parent))))(t).ParentAccount, parent)
	Equal(t, *Must(associations.Get(ctx, plain))(t).Lineage, "/"+parent+"/"+child+"/0-"+user+"/")
	Equal(t, associationKeys(t, e, client.MatchingFields{"parent_account": parent}), []types.ObjectKey{labKey(child, "")})
	Equal(t, associationKeys(t, e, client.MatchingFields{"account": child, "user": ""}), []types.ObjectKey{labKey(child, "")})
	Equal(t, associationKeys(t, e, client.MatchingFields{"user": user, "partition": ""}), []types.ObjectKey{plain})
	Equal(t, associationKeys(t, e, client.MatchingFields{"partition": long + "1"}), []types.ObjectKey{inPartition})

	elsewhere := associate(t, e, parent, user, api.V0044Assoc{IsDefault: new(true)}).GetKey()
	Equal(t, associationKeys(t, e, client.MatchingFields{"user": user, "is_default": "true"}), []types.ObjectKey{elsewhere})
	Is(t, associations.Delete(ctx, elsewhere, client.Cascade), client.ErrConflict)
	Is(t, associations.Delete(ctx, plain), client.ErrConflict)
	Is(t, associations.Delete(ctx, labKey(child, "")), client.ErrConflict)
	if !e.Has(V44) {
		e.Lacks(V44, associations.Delete(ctx, plain, client.Cascade))
		OK(t, associations.Delete(ctx, inPartition))
	}
	OK(t, associations.Delete(ctx, plain, client.Cascade))
	Equal(t, associationKeys(t, e, client.MatchingFields{"user": user}), []types.ObjectKey{elsewhere})

	Equal(t, *Must(associations.Update(ctx, labKey(child, ""), underAccount("")))(t).ParentAccount, "root")
	if !e.Has(V44) {
		e.Lacks(V44, associations.Delete(ctx, labKey(parent, ""), client.Cascade))
		OK(t, associations.Delete(ctx, elsewhere))
	}
	OK(t, associations.Delete(ctx, labKey(parent, ""), client.Cascade))
	OK(t, associations.Delete(ctx, labKey(child, "")))
}

// Slurm reads "_" in a lineage as any character, "/" included.
func TestDeleteSparesSimilarNames(t *testing.T) {
	e, ctx := New(t), t.Context()
	associations := client.Associations(e.Client)
	bio, lab, john := Name("bio"), Name("lab"), Name("john")
	pattern := placedAccount(t, e, bio+"_"+lab, api.V0044Assoc{})
	placedAccount(t, e, bio, api.V0044Assoc{})
	placedAccount(t, e, lab, underAccount(bio))
	underscore, dot := userRecord(t, e, john+"_doe"), userRecord(t, e, john+".doe")
	associate(t, e, lab, underscore, api.V0044Assoc{})
	associate(t, e, lab, dot, api.V0044Assoc{})
	before := associationKeys(t, e)

	for _, opt := range []client.DeleteOption{nil, client.Cascade} {
		Is(t, associations.Delete(ctx, labKey(pattern, ""), opt), client.ErrConflict)
		Is(t, associations.Delete(ctx, labKey(lab, underscore), opt), client.ErrConflict)
		Is(t, e.Client.Delete(ctx, accountNamed(pattern), opt), client.ErrConflict)
		Is(t, e.Client.Delete(ctx, userNamed(underscore), opt), client.ErrConflict)
	}
	Equal(t, associationKeys(t, e), before)

	// A record without any association matches by its name alone, anywhere in the tree.
	OK(t, associations.Delete(ctx, labKey(lab, dot)))
	associate(t, e, bio, dot, api.V0044Assoc{Partition: &pattern})
	OK(t, associations.Delete(ctx, labKey(lab, underscore)))
	Is(t, e.Client.Delete(ctx, userNamed(underscore)), client.ErrConflict)
	OK(t, e.Client.Delete(ctx, userNamed(dot), client.Cascade))
	OK(t, e.Client.Delete(ctx, userNamed(underscore)))
	Must(associations.Update(ctx, labKey(lab, ""), underAccount("root")))(t)
	OK(t, e.Client.Delete(ctx, accountNamed(pattern), client.Cascade))
	Equal(t, len(associationKeys(t, e)), len(before)-3)
}

func TestDeletingAnAccountSparesAPartitionOfItsName(t *testing.T) {
	e := New(t)
	account, gpu := placedAccount(t, e, Name("account"), api.V0044Assoc{}), accountRecord(t, e, Name("gpu"))
	inPartition := associate(t, e, account, userRecord(t, e, Name("user")), api.V0044Assoc{Partition: &gpu}).GetKey()
	Is(t, e.Client.Delete(t.Context(), accountNamed(gpu), client.Cascade), client.ErrConflict)
	Must(client.Associations(e.Client).Get(t.Context(), inPartition))(t)

	// This is what the client keeps Slurm from doing.
	Must(e.Client.API().SlurmdbV0044DeleteAccountWithResponse(t.Context(), gpu))(t)
	Is(t, Err(client.Associations(e.Client).Get(t.Context(), inPartition)), client.ErrNotFound)
}

func TestQosOfAnAssociationNeedsCascade(t *testing.T) {
	e, ctx := New(t), t.Context()
	only, byDefault, spare := newQos(t, e, api.V0044Qos{}), newQos(t, e, api.V0044Qos{}), newQos(t, e, api.V0044Qos{})
	narrow := placedAccount(t, e, Name("narrow"), api.V0044Assoc{Qos: []string{*only.Name}})
	wide := placedAccount(t, e, Name("wide"), api.V0044Assoc{
		Qos: []string{"normal", *byDefault.Name, *spare.Name}, Default: api.V0044Assoc_Default{Qos: byDefault.Name},
	})
	OK(t, e.Client.Delete(ctx, spare))
	for _, q := range []*types.V0044Qos{only, byDefault} {
		Is(t, e.Client.Delete(ctx, q), client.ErrConflict)
		OK(t, e.Client.Delete(ctx, q, client.Cascade))
	}
	associations := client.Associations(e.Client)
	Equal(t, Must(associations.Get(ctx, labKey(narrow, ""), client.Inherited))(t).Qos, []string{"normal"})
	Equal(t, *Must(associations.Get(ctx, labKey(wide, "")))(t).Default.Qos, "Unknown")
	Equal(t, *Must(associations.Update(ctx, labKey(wide, ""), api.V0044Assoc{Default: api.V0044Assoc_Default{Qos: new("")}}))(t).Default.Qos, "")
}

func TestAssociationWithAJobStays(t *testing.T) {
	e, ctx := New(t), t.Context()
	account := placedAccount(t, e, Name("busy"), api.V0044Assoc{})
	a := associate(t, e, account, "root", api.V0044Assoc{})
	var job *types.V0044Job
	// Until the controller has heard of the association, a job falls back on the default one.
	Eventually(t, "a job under the association", func() bool {
		job = Must(client.Jobs(e.Client).Create(ctx, api.V0044JobSubmitReq{Job: api.V0044JobDescMsg{
			Account: &account, Script: new("#!/bin/sh\nsleep 300"), CurrentWorkingDirectory: new("/tmp"),
			Environment: []string{"PATH=/usr/bin"}, StandardOutput: new("/dev/null"),
		}}))(t)
		e.DeleteLater(job)
		return job.AssociationId == *a.Id
	})
	Equal(t, job.Account, account)
	if e.Real() {
		Eventually(t, "accounting to hear of the job", func() bool {
			return e.Run("sacct", "-nXP", "-j", string(job.GetKey()), "-o", "state") == "RUNNING"
		})
	}
	Is(t, e.Client.Delete(ctx, a, client.Cascade), client.ErrConflict)
	Is(t, e.Client.Delete(ctx, accountNamed(account), client.Cascade), client.ErrConflict)
}

func TestAssociationMovesWithItsSubtree(t *testing.T) {
	e, ctx := New(t), t.Context()
	associations := client.Associations(e.Client)
	top := placedAccount(t, e, Name("top"), api.V0044Assoc{})
	middle := placedAccount(t, e, Name("middle"), underAccount(top))
	low := placedAccount(t, e, Name("low"), underAccount(middle))
	user := userRecord(t, e, Name("user"))
	key := associate(t, e, low, user, api.V0044Assoc{}).GetKey()
	want := "/" + middle + "/" + low + "/0-" + user + "/"
	if err := Err(associations.Update(ctx, labKey(middle, ""), underAccount("root"))); e.Lacks(V44, err) {
		want = "/" + top + want
	} else {
		OK(t, err)
	}
	Equal(t, *Must(associations.Get(ctx, key))(t).Lineage, want)
}
