import { signInTrouble, signInWith } from "../state/session.ts";

export function SignIn() {
  const submit = (event: Event) => {
    event.preventDefault();
    signInWith(String(new FormData(event.target as HTMLFormElement).get("token")));
  };
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <img src="assets/icon.svg" alt="" width="40" height="40" />
        <h1>Sign in to Belay</h1>
        <p class="note">
          Open the link that <code>belay hub serve --operator</code> prints, or paste a token from{" "}
          <code>belay hub token NAME</code>.
        </p>
        <label>
          Link or token
          <input name="token" type="password" autocomplete="off" required ref={(box) => box?.focus()} />
        </label>
        {signInTrouble.value && (
          <p class="error" role="alert">
            {signInTrouble.value}
          </p>
        )}
        <button type="submit" class="button primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
