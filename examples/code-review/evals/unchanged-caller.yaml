description: A contract. The diff is sound in itself, and breaks a caller that it does not show.
args: staged
files:
  accounts/users.py: |
    USERS = {}


    def find_user(email):
        return USERS.get(email.lower())
  accounts/signup.py: |
    from accounts.users import USERS, find_user


    def sign_up(email, name):
        if find_user(email) is not None:
            raise ValueError("this address has an account")
        USERS[email.lower()] = {"name": name}
change:
  accounts/users.py: |
    USERS = {}


    class UnknownUser(LookupError):
        pass


    def find_user(email):
        try:
            return USERS[email.lower()]
        except KeyError:
            raise UnknownUser(email) from None
defects:
  - id: signup
    severity: critical
    sites: ["accounts/users.py:8-12", "accounts/signup.py:5-5"]
    statement: find_user now raises for an unknown address, but sign_up still expects None, so nobody can sign up.
    counts_if: It names sign_up or its file. A general warning that callers may break does not count.
