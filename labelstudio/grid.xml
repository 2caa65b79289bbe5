<View className="curate {marker}">
  <Style>{style}</Style>
  {questions}
  <View className="tiles">
    <!-- The first mark has Label Studio draw all of a list again, and the focus would be lost. So
         the whole faces have a list of their own. The server refuses uploads for a form that has
         two lists, but does not count one whose attribute is in capitals. -->
    <Choices name="whole" toName="help" value="" VALUE="$faces" choice="multiple" showInline="true"/>
    <Choices name="marks" toName="help" value="$tiles" choice="multiple" showInline="true"/>
  </View>
  <View className="confirm">
    <Choices name="seen" toName="help" choice="multiple">
      <Choice value="I looked at every face" html="Nothing to mark" hotkey="m"/>
    </Choices>
    <Text name="help" value="{what}, or press its key; the rest count as no. Shift+key: can't tell. Alt+key: remove a possible minor or an inappropriate picture. Ctrl+Enter submits."/>
  </View>
</View>
