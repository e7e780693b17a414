import { MantineProvider } from "@mantine/core";
import { ModalsProvider } from "@mantine/modals";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { lazy, Suspense } from "react";
import { leaving } from "./api/person";
import { queries } from "./api/queries";
import { maintained, useToken } from "./api/session";
import { theme, variables } from "./look/theme";
import { Boundary } from "./shell/Boundary";
import { Shell } from "./shell/Shell";
import { SignedOut } from "./shell/SignedOut";
import { useSentences } from "./words/explain";

const Maintaining = lazy(() => import("./organisation/experts/Maintaining"));

export function App() {
  const token = useToken();
  useSentences();
  if (leaving) return null;
  return (
    <MantineProvider theme={theme} cssVariablesResolver={variables} defaultColorScheme="auto">
      <QueryClientProvider client={queries}>
        <Boundary>
          <ModalsProvider>
            <Notifications position="top-right" limit={3} mt="var(--below-bar, 0)" />
            {!token ? (
              <SignedOut />
            ) : maintained ? (
              <Suspense>
                <Maintaining />
              </Suspense>
            ) : (
              <Shell />
            )}
          </ModalsProvider>
        </Boundary>
      </QueryClientProvider>
    </MantineProvider>
  );
}
