// Runs oidc-provider, whose path is the argument. A client's name is its group and the format of its tokens.
import { createServer } from "node:http";

const { default: Provider } = await import(process.argv[2]);
const server = createServer().listen(0, "127.0.0.1", () => {
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const clients = ["gateway", "family-jwt", "family-opaque", "strangers-jwt"].map((client_id) => ({
    client_id, client_secret: "the-secret", grant_types: ["client_credentials"], redirect_uris: [], response_types: [],
    token_endpoint_auth_method: client_id === "gateway" ? "client_secret_basic" : "client_secret_post",
  }));
  const provider = new Provider(issuer, {
    clients,
    extraTokenClaims: (_, token) => ({ realm: { groups: ["everyone", token.clientId.split("-")[0]] } }),
    features: {
      clientCredentials: { enabled: true },
      introspection: { enabled: true, allowedPolicy: () => true },
      resourceIndicators: {
        getResourceServerInfo: (_, audience, client) => ({ audience, scope: "", accessTokenFormat: client.clientId.split("-")[1] }),
      },
    },
  });
  server.on("request", provider.callback());
  console.log(`issuer ${issuer}`);
});
