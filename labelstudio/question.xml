<View className="question question-{n}">
  <View className="task">
    <View className="title">
      <Header value="$question{suffix}" size="3"/>
      <Header value="$screen" size="5"/>
    </View>
    <Header value="$definition{suffix}" size="5"/>
  </View>
  <View className="drawings">
    <View className="drawing yes"/>
    <View className="drawing no"/>
  </View>
</View>
