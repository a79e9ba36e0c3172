package client

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/types"
)

// UserInterface reads and writes accounting's users. Writing needs Slurm's
// Operator level, and changing a level needs Administrator.
//
// Create makes only the record; an association lets the user run jobs, and the
// first one becomes the default. A request can set the administrator level, and move
// the default account or wckey to another that the user has, in every cluster
// where the user has it. Associations, Coordinators, Wckeys, Flags and
// Default.Qos mirror other objects, and are ignored. The last is the id of the
// first default QoS among the user's associations, whichever is the default.
//
// Delete refuses root. Without [Cascade] it is [ErrConflict] while the user has
// an association or a wckey. Either way it is [ErrConflict] if Slurm would take another user's
// associations along, as it does with john.doe's for john_doe.
type UserInterface interface {
	Reader[types.V0044User, types.V0044UserList]
	Writer[types.V0044User, api.V0044User, api.V0044User]
}

// Users returns the accessor for users.
func Users(c Client) UserInterface {
	return typed[types.V0044User, types.V0044UserList, api.V0044User, api.V0044User]{c}
}

var userKind = &resource[types.V0044User, *types.V0044User, api.V0044User, api.V0044User]{
	get: func(ctx context.Context, c *restClient, key types.ObjectKey, _ GetOptions) (*types.V0044User, error) {
		return getUser(ctx, c, key, switchedOn())
	},
	list: func(ctx context.Context, c *restClient, o ListOptions) ([]types.V0044User, types.ListMeta, error) {
		all, err := allUsers(ctx, c, switchedOn(), (*api.SlurmdbV0044GetUsersParamsAdminLevel)(o.selected("administrator_level")))
		return all, types.ListMeta{}, err
	},
	create:    createUser,
	update:    updateUser,
	delete:    deleteUser,
	createKey: userName,
	updateKey: userName,
	embedded:  func(u *types.V0044User) *api.V0044User { return &u.V0044User },
}

func userName(u *api.V0044User) types.ObjectKey { return types.ObjectKey(deref(u.Name)) }

type usersReply struct {
	reply.Envelope
	Users []types.V0044User `json:"users"`
}

// getUser gives only the name and the level if details is nil: Slurm works out the defaults from the lists.
func getUser(ctx context.Context, c *restClient, key types.ObjectKey, details *string) (*types.V0044User, error) {
	return getMember(key, func(name string) ([]types.V0044User, error) {
		params := &api.SlurmdbV0044GetUserParams{WithAssocs: details, WithCoords: details, WithWckeys: details}
		r, err := reply.Decode[usersReply](c.api.SlurmdbV0044GetUser(ctx, name, params))
		return r.Users, err
	}, func() ([]types.V0044User, error) { return allUsers(ctx, c, details, nil) })
}

func allUsers(ctx context.Context, c *restClient, details *string, level *api.SlurmdbV0044GetUsersParamsAdminLevel) ([]types.V0044User, error) {
	params := &api.SlurmdbV0044GetUsersParams{WithAssocs: details, WithCoords: details, WithWckeys: details, AdminLevel: level}
	r, err := reply.List(ctx, func(r *usersReply) *[]types.V0044User { return &r.Users }, nil,
		func(ctx context.Context) (*http.Response, error) { return c.api.SlurmdbV0044GetUsers(ctx, params) })
	return r.Users, err
}

func createUser(ctx context.Context, c *restClient, key types.ObjectKey, want *api.V0044User, _ CreateOptions) (w written[types.V0044User], err error) {
	name := string(key)
	if err := cmp.Or(accounting.CheckMemberName(name), first(accounting.UserPatch(accounting.NewUser(name), want))); err != nil {
		return w, err
	}
	deleted, err := isDeletedUser(ctx, c, name)
	switch {
	case err != nil:
	case !deleted:
		err = postUser(ctx, c, name, want)
	default:
		if err = reviveUser(ctx, c, name); err == nil && want.AdministratorLevel != nil {
			afterCreate(ctx, postUser(ctx, c, name, want))
		}
	}
	return userWritten(want), err
}

// isDeletedUser reports whether slurmdbd keeps the row of a deleted user, as it does for any
// that ran a job or was a day old. A POST then updates that row, and leaves it deleted.
func isDeletedUser(ctx context.Context, c *restClient, name string) (bool, error) {
	r, err := reply.Decode[usersReply](c.api.SlurmdbV0044GetUser(quietly(ctx), name, &api.SlurmdbV0044GetUserParams{WithDeleted: switchedOn()}))
	return len(r.Users) > 0, present(r.Users, err)
}

// reviveUser brings a deleted user back by granting a scratch wckey, which unlike an association allows no job.
func reviveUser(ctx context.Context, c *restClient, name string) error {
	const scratch = accounting.ScratchPrefix + "user"
	body := api.V0044OpenapiUsersAddCondResp{AssociationCondition: api.V0044UsersAddCond{Users: []string{name}, Wckeys: []string{scratch}}}
	err := addUserAssociations(ctx, c, body)
	if err != nil && !errors.Is(err, ErrOutcomeUnknown) {
		return err
	}
	cleanup, cancel := outlive(ctx)
	defer cancel()
	// A concurrent revival may have removed it for both.
	if left := removeWCKey(cleanup, c, scratch); err == nil && !errors.Is(left, ErrNotModified) {
		afterCreate(ctx, left)
	}
	return err
}

func updateUser(ctx context.Context, c *restClient, stored *types.V0044User, want *api.V0044User, _ UpdateOptions) (w written[types.V0044User], err error) {
	if err := first(accounting.UserPatch(&stored.V0044User, want)); err != nil {
		return w, err
	}
	if len(field.Set(want)) == 0 {
		return written[types.V0044User]{skipped: true}, nil
	}
	if err := postUser(ctx, c, deref(stored.Name), want); err != nil {
		return w, err
	}
	return userWritten(want), nil
}

func userWritten(patch *api.V0044User) written[types.V0044User] {
	return written[types.V0044User]{unmet: func(stored *types.V0044User) []string {
		fields := field.Differing(&stored.V0044User, patch)
		if accounting.IsScratch(deref(stored.Default.Wckey)) {
			fields = append(fields, "wckeys")
		}
		return fields
	}}
}

func postUser(ctx context.Context, c *restClient, name string, patch *api.V0044User) error {
	body := *patch
	body.Name = &name
	return reply.Check(c.api.SlurmdbV0044PostUsers(ctx, api.V0044OpenapiUsersResp{Users: api.V0044UserList{body}}))
}

func deleteUser(ctx context.Context, c *restClient, stored *types.V0044User, o DeleteOptions) error {
	name := deref(stored.Name)
	if err := checkOwnerDelete(ctx, c, accounting.Owner{User: name}, o); err != nil {
		return err
	}
	if len(stored.Wckeys) > 0 && !o.Cascade {
		return needsCascade("it has wckey %q", deref(stored.Wckeys[0].Name))
	}
	r, err := reply.Decode[struct {
		reply.Envelope
		Removed []string `json:"removed_users"`
	}](c.api.SlurmdbV0044DeleteUser(ctx, name))
	return removedAny(r.Removed, err)
}
