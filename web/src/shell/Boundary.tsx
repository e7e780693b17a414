import { Button, Center, Code, Stack, Text, Title } from "@mantine/core";
import { Component, type ReactNode } from "react";
import { words } from "../words/language";

const t = words({
  title: ["This could not be shown", "此页面无法显示"],
  calm: [
    "Your tasks and files are not affected. Reloading usually helps.",
    "你的任务和文件不受影响，重新加载通常即可恢复。",
  ],
  reload: ["Reload", "重新加载"],
});

type Props = { children: ReactNode; top?: ReactNode; resetBy?: unknown };
type State = { fault?: string; resetBy?: unknown };

/** Keeps a fault in drawing from blanking the window. It tries again when `resetBy` changes. */
export class Boundary extends Component<Props, State> {
  state: State = { resetBy: this.props.resetBy };

  static getDerivedStateFromError(error: unknown): State {
    return { fault: String(error) };
  }

  static getDerivedStateFromProps({ resetBy }: Props, state: State): State | null {
    return resetBy === state.resetBy ? null : { fault: undefined, resetBy };
  }

  render() {
    if (this.state.fault === undefined) return this.props.children;
    return (
      <>
        {this.props.top}
        <Center h="100%" p="lg">
          <Stack role="alert" maw={420} align="flex-start">
            <Title order={1} size="h3">
              {t.title}
            </Title>
            <Text c="dimmed">{t.calm}</Text>
            <Code style={{ overflowWrap: "anywhere" }}>{this.state.fault.slice(0, 300)}</Code>
            <Button onClick={() => location.reload()}>{t.reload}</Button>
          </Stack>
        </Center>
      </>
    );
  }
}
